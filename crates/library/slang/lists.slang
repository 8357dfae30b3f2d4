// Lists that several files use.

@list FLOATS = half | float | double
@list SIGNED = int8_t | int16_t | int | int64_t
@list UNSIGNED = uint8_t | uint16_t | uint | uint64_t
