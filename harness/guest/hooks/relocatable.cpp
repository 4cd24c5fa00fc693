// Stands in for the device link of a program compiled with -rdc=true. Each object calls a function
// named after itself, which the linker is told is this one.
#include "guest/hooks/hooks.h"

extern "C" void warpschoolRegisterLinkedBinary(void (*register_entities)(void**), void* wrapper,
                                               void* /*module_id*/, void (* /*keep_id*/)(void*)) {
  warpschoolRegisterRelocatable(register_entities, wrapper);
}
