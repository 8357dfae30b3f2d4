cmake_minimum_required(VERSION 3.21)
project(argot_example C)

include(../Argot.cmake)

argot_compile(tiles.spv SOURCES ../../examples/tiles.slang FLAGS -target spirv)
argot_pack(tiles.argot SOURCES ../../examples/tiles.slang FOR spirv metal ptx ptx:cuda_sm_8_0)

add_executable(example example.c tiles.spv tiles.argot)
target_link_libraries(example PRIVATE Argot::static)
