// A record is the site that made it, the kind of its type, and its value. Kinds from 100 on are floats.
RWStructuredBuffer<double> records;
StructuredBuffer<int> inputs;
static int site;
static uint next;
static uint end;

void record(int kind, double value)
{
    if (next >= end) return;
    records[next] = site;
    records[next + 1] = kind;
    records[next + 2] = value;
    next += 3;
}

// Each type of scalar can be shown, and has two values that are not known until the program runs.
interface IShown { void show(); }
#define GIVEN(type) static type type##_0 = type(inputs[0]); static type type##_3 = type(inputs[3]);
#define SHOWN(type, kind) GIVEN(type) extension type : IShown { void show() { record(kind, double(this)); } }
#define WIDE(type, kind) GIVEN(type) extension type : IShown { void show() { record(kind, double(this >> 32)); uint(this).show(); } }
SHOWN(bool, 1) SHOWN(int8_t, 2) SHOWN(uint8_t, 3) SHOWN(int16_t, 4) SHOWN(uint16_t, 5) SHOWN(int, 6) SHOWN(uint, 7)
WIDE(int64_t, 8) WIDE(uint64_t, 9) SHOWN(half, 100) SHOWN(float, 101) SHOWN(double, 102)
extension<T : IShown, let N : int> vector<T, N> : IShown { void show() { for (int i = 0; i < N; i++) this[i].show(); } }
extension<T : IShown> matrix<T, 2, 2> : IShown { void show() { this[0].show(); this[1].show(); } }
void show<T : IShown>(int at, T value) { site = at; value.show(); }

T same<T>(T value) { return value; }
T valueOr<T>(Optional<T> given, T otherwise) { if (given.hasValue) return given.value; return otherwise; }
Array<T, N> filled<T, let N : int>(T item) { T items[N]; for (int i = 0; i < N; i++) items[i] = item; return items; }
T small<T : IInteger>(T value) { return value & T(6) | T(1); }
T bounded<T : __BuiltinFloatingPointType>(T value) { return value > T(0) && value < T(100) ? value : T(7); }
vector<T, N> bounded<T : __BuiltinFloatingPointType, let N : int>(vector<T, N> value)
{
    for (int i = 0; i < N; i++) value[i] = bounded(value[i]);
    return value;
}
