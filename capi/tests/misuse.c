/* misuse ARCHIVE.argot: NULL, indices out of range and bad input fail as the header says. It is C++ too. */
#include <argot.h>
#include <assert.h>
#include <string.h>

static argot_messages *messages;

static bool said(const char *text) {
    bool found = argot_message_is_error(messages, 0) && strstr(argot_messages_text(messages), text) &&
                 argot_message_text(messages, 0) && !argot_message_text(messages, argot_messages_count(messages));
    argot_messages_free(messages);
    return found;
}

int main(int argc, char **argv) {
    assert(argc == 2 && strchr(argot_version(), '.') && strcmp(argot_cpu_capability(0), "sharedlib") == 0);
    assert(!argot_archive_open(NULL, &messages) && said("NULL") && !argot_archive_open("missing.argot", NULL));
    assert(!argot_archive_from_memory("text", 4, &messages) && said("not an archive"));
    assert(!argot_archive_from_memory(NULL, 4, &messages) && said("NULL"));

    argot_archive *archive = argot_archive_open(argv[1], &messages);
    const char *device[] = {"ptx", "cuda_sm_6_1", NULL};
    assert(archive && !messages && argot_archive_variant_count(archive) == 5);
    assert(argot_archive_select(archive, NULL, device, 2, &messages) == ARGOT_NO_VARIANT && said("needs cuda_sm_7_0"));
    assert(argot_archive_select(archive, "other", device, 2, &messages) == ARGOT_NO_VARIANT && said("`other`"));
    assert(argot_archive_select(archive, NULL, device, 3, &messages) == ARGOT_NO_VARIANT && said("NULL"));
    assert(!argot_archive_read(archive, ARGOT_NO_VARIANT, &messages) && said("no such variant"));
    assert(strcmp(argot_variant_format(archive, 2), "ptx") == 0 && !argot_variant_format(archive, 5));
    assert(strcmp(argot_variant_requirement(archive, 2, 0), "cuda_sm_7_0") == 0);
    assert(!argot_variant_requirement(archive, 2, 1) && !argot_variant_entry_point(NULL, 0, 0, NULL, NULL));
    argot_code *code = argot_archive_read(archive, 0, NULL);
    argot_archive_free(archive);
    assert(argot_code_size(code) % 4 == 0 && strstr(argot_code_reflection_json(code), "usedMatrixUnits"));
    assert(!argot_code_binding(code, "a", NULL, NULL) && !argot_code_bytes(NULL));
    argot_code_free(code);

    const char source[] = "uniform float x; [numthreads(1, 1, 1)] void main() {}";
    assert(!argot_module_load("missing.slang", NULL, 0, NULL, &messages) && said("cannot read"));
    assert(!argot_options_new(device, 3) && !argot_options_set_resolver(NULL, NULL, NULL));
    argot_module *module = argot_module_load("a.slang", source, strlen(source), NULL, NULL);
    assert(!argot_module_compile(module, "z80", NULL, 0, &messages) && said("z80"));
    assert(!argot_module_compile(module, "spirv", device, 1, &messages) && said("command line only"));
    assert(!argot_module_compile(NULL, "spirv", NULL, 0, &messages) && said("NULL"));
    code = argot_module_compile(module, "wgsl", NULL, 0, NULL);
    assert(strlen((const char *)argot_code_bytes(code)) == argot_code_size(code));
    assert(strstr(argot_code_reflection_json(code), "\"x\"") && argot_code_offset(code, "x", NULL, NULL));
    assert(!argot_code_offset(code, "x[1]", NULL, NULL) && !argot_code_offset(code, NULL, NULL, NULL));
    argot_code_free(code);
    argot_module_free(module);
    return 0;
}
