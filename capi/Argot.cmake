# The targets Argot::static and Argot::shared, and commands that compile shaders. See docs/c-api.md.
include_guard(GLOBAL)

set(ARGOT_BUILD_DIR "${CMAKE_CURRENT_LIST_DIR}/../target/release" CACHE PATH "Where Cargo put argotc and libargot")
find_program(ARGOTC argotc HINTS "${ARGOT_BUILD_DIR}" REQUIRED)
find_package(Threads REQUIRED)

foreach(kind static shared)
  string(TOUPPER ${kind} KIND)
  add_library(Argot::${kind} ${KIND} IMPORTED GLOBAL)
  set_target_properties(Argot::${kind} PROPERTIES
    IMPORTED_LOCATION "${ARGOT_BUILD_DIR}/${CMAKE_${KIND}_LIBRARY_PREFIX}argot${CMAKE_${KIND}_LIBRARY_SUFFIX}"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include")
endforeach()
if(WIN32)
  set_target_properties(Argot::shared PROPERTIES IMPORTED_IMPLIB "${ARGOT_BUILD_DIR}/argot.dll.lib")
  target_link_libraries(Argot::static INTERFACE ntdll userenv ws2_32)
else()
  set_target_properties(Argot::shared PROPERTIES IMPORTED_NO_SONAME TRUE)
  target_link_libraries(Argot::static INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
endif()

# Absolute paths keep the depfile right for every generator.
function(_argot_command output subcommand)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;FOR;FLAGS")
  cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  set(sources "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources "${source}")
  endforeach()
  list(TRANSFORM arg_FOR PREPEND "--for=")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${ARGOTC}" ${subcommand} ${sources} ${arg_FOR} ${arg_FLAGS} -o "${output}" -depfile "${output}.d"
    DEPENDS ${sources} "${ARGOTC}"
    DEPFILE "${output}.d"
    VERBATIM)
endfunction()

# argot_compile(OUTPUT SOURCES file... [FLAGS flag...])
function(argot_compile output)
  _argot_command("${output}" "" ${ARGN})
endfunction()

# argot_pack(OUTPUT SOURCES file... FOR device... [FLAGS flag...])
function(argot_pack output)
  _argot_command("${output}" pack ${ARGN})
endfunction()
