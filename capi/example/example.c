/* example ARCHIVE.argot
 * Compiles a shader from memory, looks at its parameters, reports a mistake, and picks a variant of an archive. */
#include <argot.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static const char shader[] =
    "import lights;\n"
    "extern static const uint WIDTH;\n"
    "RWStructuredBuffer<float> result;\n"
    "ParameterBlock<Scene> scene;\n"
    "[numthreads(WIDTH, 1, 1)] void shade() { result[0] = scene.lights[1].range * SCALE; }\n";

static const char lights[] = "struct Light { float3 colour; float range; }\n"
                             "struct Scene { Light lights[4]; Texture2D sky; }\n";

static bool read_file(void *user, const char *path, argot_file *file) {
    if (strcmp(path, "lights.slang") != 0)
        return false;
    argot_file_write(file, user, strlen(user));
    return true;
}

/* Shows any warnings or errors, and stops after a failure. */
static void check(bool succeeded, argot_messages *messages) {
    fputs(argot_messages_text(messages), stderr);
    argot_messages_free(messages);
    if (!succeeded)
        exit(EXIT_FAILURE);
}

static void compile(void) {
    const char *defines[] = {"-DSCALE=2"};
    argot_options *options = argot_options_new(defines, COUNT(defines));
    argot_options_set_constant(options, "WIDTH", "64");
    argot_options_set_resolver(options, read_file, (void *)lights);
    argot_messages *messages;
    argot_module *module = argot_module_load("shade.slang", shader, strlen(shader), options, &messages);
    check(module != NULL, messages);
    argot_options_free(options);
    printf("read %s\n", argot_module_dependency(module, 0));

    const char *flags[] = {"-entry", "shade", "-profile", "spirv_1_3"};
    argot_code *spirv = argot_module_compile(module, "spirv", flags, COUNT(flags), &messages);
    check(spirv != NULL, messages);
    argot_code *metal = argot_module_compile(module, "metal", NULL, 0, &messages);
    check(metal != NULL, messages);
    argot_module_free(module);

    const uint32_t *words = argot_code_bytes(spirv);
    printf("SPIR-V starts with %08x %08x\n", (unsigned)words[0], (unsigned)words[1]);
    printf("MSL has %.17s\n", strstr(argot_code_bytes(metal), "kernel void"));
    const char *name, *stage;
    uint32_t group[3], first, second;
    for (size_t i = 0; (name = argot_code_entry_point(spirv, i, &stage, group)); i++)
        printf("%s: %s, %u threads\n", name, stage, (unsigned)group[0]);
    for (size_t i = 0; (name = argot_code_parameter(spirv, i)); i++)
        if (argot_code_binding(spirv, name, &first, &second))
            printf("%s: set %u, binding %u\n", name, (unsigned)first, (unsigned)second);
    if (argot_code_offset(spirv, "scene.lights[1].range", &first, &second))
        printf("the second range: %u bytes at %u\n", (unsigned)second, (unsigned)first);
    argot_code_free(spirv);
    argot_code_free(metal);
}

static void report_a_mistake(void) {
    const char source[] = "int f()\n{ return missing; }";
    argot_messages *messages;
    argot_module_free(argot_module_load("mistake.slang", source, strlen(source), NULL, &messages));
    for (size_t i = 0; i < argot_messages_count(messages); i++) {
        uint32_t line, column;
        const char *file = argot_message_location(messages, i, &line, &column);
        printf("%s:%u:%u: %s %u\n", file ? file : "", (unsigned)line, (unsigned)column,
               argot_message_is_error(messages, i) ? "error" : "warning", (unsigned)argot_message_code(messages, i));
    }
    argot_messages_free(messages);
}

static void load(const char *path) {
    argot_messages *messages;
    argot_archive *archive = argot_archive_open(path, &messages);
    check(archive != NULL, messages);
    const char *device[] = {"ptx", "cuda_sm_8_9"};
    size_t variant = argot_archive_select(archive, NULL, device, COUNT(device), &messages);
    check(variant != ARGOT_NO_VARIANT, messages);
    argot_code *code = argot_archive_read(archive, variant, &messages);
    check(code != NULL, messages);

    const char *symbol;
    argot_variant_entry_point(archive, variant, 0, NULL, &symbol);
    printf("picked %s, where %s has %.13s\n", argot_variant_label(archive, variant), symbol,
           strstr(argot_code_bytes(code), ".target"));
    argot_code_free(code);
    argot_archive_free(archive);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: example ARCHIVE.argot\n", stderr);
        return EXIT_FAILURE;
    }
    compile();
    report_a_mistake();
    load(argv[1]);
    return EXIT_SUCCESS;
}
