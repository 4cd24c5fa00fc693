#include <warpschool/cases.h>

#include <numeric>

struct Account {
  int* sold;
  int* net;
  int* balance;
};

int draw_up_account(const int* readings, int days, int per_day, Account account);

// Two of its steps, which are also called alone, so that a rule can see who does each. They are
// weak, and so null in an answer that is arranged in another way.
[[gnu::weak]] void accumulate(const int* net, int* balance, int days);
[[gnu::weak]] int days_in_debt(const int* balance, int days);

// Whole numbers, so results are exact. In the largest case no sum can pass 3653 * 1440 * 300.
static void account_of(warpschool::Case& c, int days, int per_day) {
  auto readings = c.random<int>({days, per_day}, -300, 300);
  // Whatever the seed, the second day ends on a balance of exactly zero, and the last in debt.
  int balance = 0;
  for (int i = 0; i < days * per_day; ++i) {
    int& reading = readings.data()[i];
    if (i == 2 * per_day - 1) reading = -balance;
    if (i == days * per_day - 1) reading = -balance - 7;
    balance += reading;
  }
  const Account account{c.on_device("sold", c.output<int>("sold", days)),
                        c.on_device("net", c.output<int>("net", days)),
                        c.on_device("balance", c.output<int>("balance", days))};
  c.result("days_in_debt",
           draw_up_account(c.on_device("readings", readings), days, per_day, account));
}

static int* unjudged(warpschool::Case& c, const char* name, int days) {
  return c.on_device(name, c.array<int>(days));
}

// Judges `sold` or `net`, and nothing else.
static void total_of(warpschool::Case& c, bool is_sold, int days, int per_day) {
  const int* readings = c.on_device("readings", c.random<int>({days, per_day}, -300, 300));
  const auto array = [&](const char* name, bool is_judged) {
    return is_judged ? c.on_device(name, c.output<int>(name, days)) : unjudged(c, name, days);
  };
  draw_up_account(readings, days, per_day,
                  {array("sold", is_sold), array("net", !is_sold), array("balance", false)});
}

// An answer without the step's function gets a whole account of one reading a day. A case must
// place the same arrays for every answer, so here and below they are made either way.
static void balance_of(warpschool::Case& c, int days) {
  const int* net = c.on_device("net", c.random<int>(days, -300, 300));
  const Account account{unjudged(c, "sold", days), unjudged(c, "totals", days),
                        c.on_device("balance", c.output<int>("balance", days))};
  if (accumulate != nullptr) {
    accumulate(net, account.balance, days);
  } else {
    draw_up_account(net, days, 1, account);
  }
}

static void debts_of(warpschool::Case& c, int days) {
  const bool is_alone = days_in_debt != nullptr;
  auto numbers = c.random<int>(days, -300, 300);
  if (!is_alone) std::adjacent_difference(numbers.begin(), numbers.end(), numbers.begin());
  const int* given = c.on_device(is_alone ? "balance" : "readings", numbers);
  const Account account{unjudged(c, "sold", days), unjudged(c, "net", days),
                        unjudged(c, "running sum", days)};
  c.result("days_in_debt",
           is_alone ? days_in_debt(given, days) : draw_up_account(given, days, 1, account));
}

void define_cases(warpschool::Cases& cases) {
  cases.add("1 day", account_of, 1, 5);
  cases.add("3 days", account_of, 3, 288);
  const int days = cases.size(34, 40);
  cases.add(cases.name("%d days", days), account_of, days, 129);
  const int per_day = cases.size(520, 700);
  cases.add(cases.name("total sold of %d readings", per_day), total_of, true, 2, per_day);
  cases.add(cases.name("total net of %d readings", per_day), total_of, false, 2, per_day);
  const int many = cases.size(130, 140);
  cases.add(cases.name("balance of %d days", many), balance_of, many);
  cases.add(cases.name("debts of %d days", many), debts_of, many);
  cases.add_large("10 years", account_of, 3653, 1440);
}
