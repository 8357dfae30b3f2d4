/* argotc's C interface: the compiler, and the loader of universal binaries. It is C99, and C++ can include it.
 *
 * - Strings are UTF-8 and end with a zero byte. On Unix a path may be any bytes.
 * - A function that makes an object returns NULL if it fails. Each object has a _free function, which accepts NULL.
 * - A pointer that a function returns for an object stays valid until that object is freed.
 * - Objects never change, so any number of threads may use one at once. None depends on another staying alive.
 * - A NULL object or an index out of range gives NULL, 0 or false. A pointer for a further result may be NULL.
 * - Nothing prints, exits or unwinds.
 */
#ifndef ARGOT_H
#define ARGOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". */
const char *argot_version(void);

/* Errors and warnings.
 *
 * A function with the parameter `messages` sets it to a new list, or to NULL if there is nothing to say. After a
 * failure the list has at least one error. */

typedef struct argot_messages argot_messages;

size_t argot_messages_count(const argot_messages *messages);
/* All of them as the command line prints them, with excerpts of the source. For NULL it is "". */
const char *argot_messages_text(const argot_messages *messages);
/* One line. */
const char *argot_message_text(const argot_messages *messages, size_t index);
bool argot_message_is_error(const argot_messages *messages, size_t index);
/* A stable number. 99999 is a bug in argotc. */
uint32_t argot_message_code(const argot_messages *messages, size_t index);
/* The file's name, or NULL if the message has no place. Lines and columns count from 1. */
const char *argot_message_location(const argot_messages *messages, size_t index, uint32_t *line, uint32_t *column);
void argot_messages_free(argot_messages *messages);

/* Code, from the compiler or from an archive. */

typedef struct argot_code argot_code;

/* The address is a multiple of 16, and a zero byte follows the last, so that a text format is a C string. */
const void *argot_code_bytes(const argot_code *code);
size_t argot_code_size(const argot_code *code);
/* As -reflection-json writes it. NULL for input in the IR's text form. */
const char *argot_code_reflection_json(const argot_code *code);
void argot_code_free(argot_code *code);

/* The loader. */

typedef struct argot_archive argot_archive;

#define ARGOT_NO_VARIANT SIZE_MAX

/* Reads the table of contents, and keeps the file open. */
argot_archive *argot_archive_open(const char *path, argot_messages **messages);
/* Copies the bytes. */
argot_archive *argot_archive_from_memory(const void *bytes, size_t size, argot_messages **messages);
/* The index of the best variant for a device, or ARGOT_NO_VARIANT, with a message that says what each one lacks.
 * `device` names the formats that it loads and the capabilities that it has, such as "spirv" and "spirv_1_5".
 * Unless `entry_point` is NULL, only variants that hold it count. */
size_t argot_archive_select(const argot_archive *archive, const char *entry_point, const char *const *device,
                            size_t device_count, argot_messages **messages);
/* Reads one variant, and checks it against its hashes. */
argot_code *argot_archive_read(const argot_archive *archive, size_t variant, argot_messages **messages);
size_t argot_archive_variant_count(const argot_archive *archive);
/* The argument of --for that declared it. */
const char *argot_variant_label(const argot_archive *archive, size_t variant);
/* As -target spells it. */
const char *argot_variant_format(const argot_archive *archive, size_t variant);
/* A capability that it needs, or NULL after the last. */
const char *argot_variant_requirement(const argot_archive *archive, size_t variant, size_t index);
/* An entry point's name, or NULL after the last. `symbol` is its name in the code, which a driver wants. */
const char *argot_variant_entry_point(const argot_archive *archive, size_t variant, size_t index, const char **stage,
                                      const char **symbol);
void argot_archive_free(argot_archive *archive);
/* A name that describes this CPU to argot_archive_select, or NULL after the last. */
const char *argot_cpu_capability(size_t index);

/* The compiler. A library that was built as the loader alone lacks the rest. */

typedef struct argot_options argot_options;
typedef struct argot_module argot_module;
typedef struct argot_file argot_file;

/* Is asked for each path that a name might mean. If there is such a file, it calls argot_file_write and returns true.
 * It runs during argot_module_load, on a stack of the compiler's and perhaps on another thread, and must not throw. */
typedef bool (*argot_resolver)(void *user, const char *path, argot_file *file);
/* Appends a copy of the bytes. */
void argot_file_write(argot_file *file, const void *bytes, size_t size);

/* `flags` are those of the command line, one word each, such as "-DQUALITY=2", "-I" and "shaders". Unlike the other
 * objects, options change: through the two functions after this, which no other use of them may overlap. */
argot_options *argot_options_new(const char *const *flags, size_t flag_count);
/* Gives a number, "true" or "false" to a declaration such as `extern static const int N;`. */
bool argot_options_set_constant(argot_options *options, const char *name, const char *value);
/* All files then come from the resolver, and none from disk. */
bool argot_options_set_resolver(argot_options *options, argot_resolver resolver, void *user);
void argot_options_free(argot_options *options);

/* Loads and checks source, SPIR-V or IR; the extension says which. If `contents` is not NULL it stands for the file.
 * `options` may be NULL. */
argot_module *argot_module_load(const char *path, const void *contents, size_t size, const argot_options *options,
                                argot_messages **messages);
/* A file that was read, or NULL after the last. */
const char *argot_module_dependency(const argot_module *module, size_t index);
/* `format` is as -target spells it. `flags` are such as "-entry", "-specialize" and "-profile", with their arguments. */
argot_code *argot_module_compile(const argot_module *module, const char *format, const char *const *flags,
                                 size_t flag_count, argot_messages **messages);
void argot_module_free(argot_module *module);

/* Reflection without JSON, for code from argot_module_compile. A path is such as "scene.lights[2].colour". */

/* The name of a global parameter, or NULL after the last. */
const char *argot_code_parameter(const argot_code *code, size_t index);
/* An entry point's name, or NULL after the last. A stage without thread groups has a size of zeros. */
const char *argot_code_entry_point(const argot_code *code, size_t index, const char **stage, uint32_t group_size[3]);
/* The descriptor set or register space of a resource, and its binding or register. */
bool argot_code_binding(const argot_code *code, const char *path, uint32_t *space, uint32_t *index);
/* Where data lies in the buffer around it. */
bool argot_code_offset(const argot_code *code, const char *path, uint32_t *offset, uint32_t *size);

#ifdef __cplusplus
}
#endif

#endif
