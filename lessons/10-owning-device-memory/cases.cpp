#include <warpschool/cases.h>

int draw_overview(const int* levels, int count, int width, int* columns, int* loudest);

// The members of DeviceBuffer<int>, by the names that the linker knows, since this file cannot see
// the class. They are weak: one that was never used, or was inlined, has a null address.
[[gnu::weak]] void construct(void* buffer, int size) asm("_ZN12DeviceBufferIiEC2Ei");
[[gnu::weak]] void move_construct(void* buffer, void* other) asm("_ZN12DeviceBufferIiEC2EOS0_");
[[gnu::weak]] void move_assign(void* buffer, void* other) asm("_ZN12DeviceBufferIiEaSEOS0_");
[[gnu::weak]] void destroy(void* buffer) asm("_ZN12DeviceBufferIiED2Ev");
[[gnu::weak]] int size_of(const void* buffer) asm("_ZNK12DeviceBufferIiE4sizeEv");

// Levels are only compared, so every result is exact. They are in hundredths of a decibel below
// full scale: all negative, so that a zero cannot stand in for a missing one.
static void recording_of(warpschool::Case& c, int count, int width) {
  int column_count = count;
  while (column_count > width) column_count = (column_count + 1) / 2;
  auto levels = c.random<int>(count, -9600, -1);
  auto columns = c.output<int>("columns", column_count);
  auto loudest = c.output<int>("loudest", {});
  c.result("column_count", draw_overview(levels, count, width, columns, loudest));
}

struct Sizes {
  int constructed_by_move, moved_from, assigned_by_move;
};

// Tries whichever members can be called from here. The simulator finds any leak or second free.
static void buffer_alone(warpschool::Case& c) {
  using warpschool::field;
  const int size = c.number(10, 99);
  Sizes* sizes = c.output_structs<Sizes>("size_of_buffer", {},
                                         {field("constructed_by_move", &Sizes::constructed_by_move),
                                          field("moved_from", &Sizes::moved_from),
                                          field("assigned_by_move", &Sizes::assigned_by_move)});
  *sizes = {size, 0, size};
  if (construct == nullptr || destroy == nullptr) return;

  constexpr int kRoom = 256;  // For a buffer, whatever members it has been given.
  char* const from = c.array<char>(kRoom);
  char* const to = c.array<char>(kRoom);
  construct(from, size);
  destroy(from);
  if (size_of == nullptr) return;
  if (move_construct != nullptr) {
    construct(from, size);
    move_construct(to, from);
    sizes->constructed_by_move = size_of(to);
    sizes->moved_from = size_of(from);
    destroy(from);
    destroy(to);
  }
  if (move_assign != nullptr) {
    construct(from, size);
    construct(to, size + 100);
    move_assign(to, from);
    sizes->assigned_by_move = size_of(to);
    destroy(from);
    destroy(to);
  }
}

void define_cases(warpschool::Cases& cases) {
  cases.add("9 levels, width 4", recording_of, 9, 4);
  cases.add("1 level, width 1", recording_of, 1, 1);
  cases.add("40 levels, width 40", recording_of, 40, 40);
  cases.add("1027 levels, width 300", recording_of, 1027, 300);
  const int count = cases.size(4200, 5000);
  const int width = cases.size(640, 1000);
  cases.add(cases.name("%d levels, width %d", count, width), recording_of, count, width);
  cases.add("DeviceBuffer by itself", buffer_alone);
  cases.add_large("7938001 levels, width 1920", recording_of, 7938001, 1920);
}
