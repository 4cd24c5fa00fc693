#include <warpschool/cases.h>

#include <climits>

struct Payment {
  int cents;
  int receipt;
};

void sort_payments(Payment* payments, int n);

// A quarter of the amounts repeat an earlier one. Receipts are random, so that only a stable sort
// gets equal amounts right. Both ends of the range occur, the larger first.
static void day_of(warpschool::Case& c, int n, int lowest, int highest) {
  using warpschool::field;
  auto payments = c.array<Payment>(n);
  Payment* payment = payments;
  for (int i = 0; i < n; ++i) {
    const int cents = i == 0       ? highest
                      : i == 1     ? lowest
                      : i % 4 == 2 ? payment[c.number(i < 99 ? 0 : i - 99, i - 1)].cents
                                   : c.number(lowest, highest);
    payment[i] = {cents, c.number(100000, 999999)};
  }
  c.in_place_structs("payments", payments, n,
                     {field("cents", &Payment::cents), field("receipt", &Payment::receipt)});
  sort_payments(c.on_device("payments", payments), n);
}

// Each of the first cases asks for one thing more than the case before.
void define_cases(warpschool::Cases& cases) {
  cases.add("8 sales of one digit", day_of, 8, 0, 15);
  cases.add("32 sales of two digits", day_of, 32, 0, 255);
  cases.add("33 sales of any size", day_of, 33, 0, INT_MAX);
  cases.add("11 with refunds", day_of, 11, -500, 500);
  cases.add("1 payment", day_of, 1, 7, 7);
  cases.add("2 extremes", day_of, 2, INT_MIN, INT_MAX);  // They differ in every digit.
  const int n = cases.size(1030, 1100);
  cases.add(cases.name("a day of %d payments", n), day_of, n, INT_MIN, INT_MAX);
  cases.add_large("2500009 payments", day_of, 2500009, INT_MIN, INT_MAX);
}
