// The derivatives of each way to load from and store to a `DiffTensorView`. The tensors are 2 by 2, and lie in `memory`:
// the input, its gradient, the output, and its gradient.

[Differentiable]
void work(DiffTensorView from, DiffTensorView to)
{
    to[0, 0] = from[0, 0] * from[uint2(0, 1)];
    to.store(uint2(0, 1), from.load(uint2(0, 0)) * from.load(0));
    to.storeOnce(1, 3 * from.loadOnce(uint2(1, 0)));
    to[uint2(1, 1)] = from[1, 1];
    to[1, 1] *= from[1, 1];
}

TensorView<float> view(float* first)
{
    TensorView<float> view = { uint64_t(first), { 8, 4, 0, 0, 0 }, { 2, 2, 0, 0, 0 }, 2 };
    return view;
}

DiffTensorView<float> pair(float* first)
{
    DiffTensorView<float> pair = { view(first), view(first + 4) };
    return pair;
}

[shader("compute")] [numthreads(1, 1, 1)]
void forward(uniform float* memory) { fwd_diff(work)(pair(memory), pair(memory + 8)); }

[shader("compute")] [numthreads(1, 1, 1)]
void backward(uniform float* memory) { bwd_diff(work)(pair(memory), pair(memory + 8)); }
