// compare speed|threads|memory FILE...
// Compiles Slang files to SPIR-V in one process, from the file to the bytes. `bench/embedding/run` builds and starts it.
#include <argot.h>
#include <slang.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

namespace {

using Files = std::vector<std::string>;

bool with_argotc(const std::string &path) {
    const char *flags[] = {"-profile", "spirv_1_4"};
    argot_module *module = argot_module_load(path.c_str(), nullptr, 0, nullptr, nullptr);
    argot_code *code = argot_module_compile(module, "spirv", flags, std::size(flags), nullptr);
    const bool has_code = argot_code_size(code) > 0;
    argot_code_free(code);
    argot_module_free(module);
    return has_code;
}

template <typename T> struct Owned {
    T *object = nullptr;
    T *operator->() const { return object; }
    ~Owned() {
        if (object)
            object->release();
    }
};

// A session remembers its modules, so each compile has a new one. The global session holds the standard library.
bool with_libslang(slang::IGlobalSession *global, SlangOptimizationLevel level, const std::string &path) {
    slang::CompilerOptionEntry optimization{slang::CompilerOptionName::Optimization, {}};
    optimization.value.intValue0 = static_cast<int32_t>(level);
    slang::TargetDesc target;
    target.format = SLANG_SPIRV;
    target.profile = global->findProfile("spirv_1_4");
    slang::SessionDesc description;
    description.targets = &target;
    description.targetCount = 1;
    description.defaultMatrixLayoutMode = SLANG_MATRIX_LAYOUT_COLUMN_MAJOR;
    description.compilerOptionEntries = &optimization;
    description.compilerOptionEntryCount = 1;
    Owned<slang::ISession> session;
    if (SLANG_FAILED(global->createSession(description, &session.object)))
        return false;

    std::ifstream file(path);
    const std::string source(std::istreambuf_iterator<char>(file), {});
    slang::IModule *module = session->loadModuleFromSourceString("shader", path.c_str(), source.c_str());
    if (!module || module->getDefinedEntryPointCount() == 0)
        return false;
    std::vector<Owned<slang::IEntryPoint>> entries(static_cast<size_t>(module->getDefinedEntryPointCount()));
    std::vector<slang::IComponentType *> parts{module};
    for (auto &entry : entries) {
        if (SLANG_FAILED(module->getDefinedEntryPoint(static_cast<SlangInt32>(parts.size() - 1), &entry.object)))
            return false;
        parts.push_back(entry.object);
    }
    Owned<slang::IComponentType> whole, linked;
    Owned<slang::IBlob> code;
    const auto count = static_cast<SlangInt>(parts.size());
    return SLANG_SUCCEEDED(session->createCompositeComponentType(parts.data(), count, &whole.object)) &&
           SLANG_SUCCEEDED(whole->link(&linked.object)) && SLANG_SUCCEEDED(linked->getTargetCode(0, &code.object)) &&
           code->getBufferSize() > 0;
}

// Compiles `count` files, going round the list, and gives the milliseconds of wall-clock time for each.
template <typename Compile> double time_each(const Files &files, size_t count, int threads, Compile compile) {
    std::atomic<size_t> next = 0;
    const auto share = [&] {
        for (size_t index = next++; index < count; index = next++)
            if (!compile(files[index % files.size()]))
                std::abort();
    };
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::thread> helpers;
    for (int helper = 1; helper < threads; helper++)
        helpers.emplace_back(share);
    share();
    for (auto &helper : helpers)
        helper.join();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    return time.count() / static_cast<double>(count);
}

template <typename Compile> void keep_accepted(Files &files, const char *compiler, Compile compile) {
    const size_t refused = std::erase_if(files, [&](const std::string &path) { return !compile(path); });
    std::printf("%s makes no code for %zu files, which leaves %zu\n", compiler, refused, files.size());
}

void speed(Files files) {
    Owned<slang::IGlobalSession> global;
    if (SLANG_FAILED(slang::createGlobalSession(&global.object)))
        std::abort();
    const auto libslang = [&](SlangOptimizationLevel level) {
        return [&global, level](const std::string &path) { return with_libslang(global.object, level, path); };
    };
    keep_accepted(files, "libslang", libslang(SLANG_OPTIMIZATION_LEVEL_DEFAULT));
    keep_accepted(files, "argotc", with_argotc);
    for (int round = 0; round < 2 && !files.empty(); round++) {
        const double ours = time_each(files, files.size(), 1, with_argotc);
        const double usual = time_each(files, files.size(), 1, libslang(SLANG_OPTIMIZATION_LEVEL_DEFAULT));
        const double least = time_each(files, files.size(), 1, libslang(SLANG_OPTIMIZATION_LEVEL_NONE));
        std::printf("the mean shader: argotc %.3f ms, libslang %.1f ms (%.0f times), at -O0 %.1f ms (%.0f times)\n",
                    ours, usual, usual / ours, least, least / ours);
    }
}

// A shared machine's speed drifts, so each round with two threads is compared with the one just before it.
void threads(const Files &files) {
    std::vector<double> ratios;
    for (int round = 0; round < 41; round++) {
        const double one = time_each(files, files.size(), 1, with_argotc);
        ratios.push_back(one / time_each(files, files.size() * 2, 2, with_argotc));
    }
    std::sort(ratios.begin(), ratios.end());
    std::printf("throughput of two threads over one: median %.2f, quartiles %.2f and %.2f\n", ratios[20], ratios[10],
                ratios[30]);
}

void memory(const Files &files) {
    for (int done = 10'000; done <= 100'000; done += 10'000) {
        time_each(files, 10'000, 1, with_argotc);
        std::ifstream status("/proc/self/status");
        for (std::string line; std::getline(status, line);)
            if (line.starts_with("RssAnon:"))
                std::printf("after %6d compiles, %s\n", done, line.c_str());
    }
}

} // namespace

int main(int argc, char **argv) {
    const std::string mode = argc > 2 ? argv[1] : "";
    if (mode != "speed" && mode != "threads" && mode != "memory") {
        std::fputs("usage: compare speed|threads|memory FILE...\n", stderr);
        return 2;
    }
    Files files(argv + 2, argv + argc);
    if (mode == "speed") {
        speed(files);
        return 0;
    }
    keep_accepted(files, "argotc", with_argotc);
    if (files.empty())
        return 1;
    mode == "threads" ? threads(files) : memory(files);
}
