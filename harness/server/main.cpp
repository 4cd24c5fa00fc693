// The program that a parent starts beside each guest.
#include "server/process.h"

int main() { return warpschool::sim::run_server(); }
