// Lift and Broadcast of short misaligned columns. A block reads its columns before it writes any of them, so src may be the top of dst.
#define IN_PLACE
#include "lift.cuh"

#include "columns.cuh"

COLUMNS(lift, LiftMap)
