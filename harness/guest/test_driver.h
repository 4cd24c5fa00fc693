// The simulator's entry points for a test driver that is linked into the program, as a lesson's
// runner is. They are absent on a GPU.
//
// The code under test can call them too. None can silence a finding, and the judge holds their use
// to that in the reference's run: docs/confinement.md says how.
#pragma once

#include <cstdint>

extern "C" {
// Declares host bytes to be a result: reports those that came from unwritten device memory.
[[gnu::weak]] void warpschoolResultBytes(const void* bytes, std::uint64_t size);
// Declares the true bounds of a host buffer that lies between guard bytes. A size of 0 forgets it.
[[gnu::weak]] void warpschoolHostBuffer(const void* bytes, std::uint64_t size);
// Each of these sends the command of schema/command.h that has its name.
[[gnu::weak]] void warpschoolMarkDriverCalls(bool are_drivers);
[[gnu::weak]] void warpschoolLend(const void* pointer, const char* name);
[[gnu::weak]] void warpschoolDeclareOutput(const void* bytes, std::uint64_t size);
[[gnu::weak]] void warpschoolEndTest();
[[gnu::weak]] void warpschoolRelay(const void* bytes, std::uint64_t size);
}
