// Tells the runtime how the host's threads meet: see guest/host_threads.h. The linker sends the
// program's calls here. Each is taken both to release and to acquire, which invents no race.
#include <semaphore.h>
#include <unistd.h>

#include <condition_variable>
#include <thread>

#include "guest/hooks/hooks.h"

using warpschool::guest::through;

#define WRAP(function, object, parameters, arguments)                    \
  int __real_##function parameters;                                      \
  int __wrap_##function parameters {                                     \
    return through(object, [&] { return __real_##function arguments; }); \
  }
// NOLINTBEGIN(bugprone-macro-parentheses): `Type` is a type
#define WRAP_OF(function, Type) WRAP(function, object, (Type * object), (object))
#define WRAP_TIMED(function, Type) \
  WRAP(function, object, (Type * object, const timespec* until), (object, until))
#define WRAP_CLOCKED(function, Type)                                              \
  WRAP(function, object, (Type * object, clockid_t clock, const timespec* until), \
       (object, clock, until))
// NOLINTEND(bugprone-macro-parentheses)

namespace {

template <class Start>
void start_thread(Start start) {
  warpschoolHostStartsThread([](void* erased) { return (*static_cast<Start*>(erased))(); }, &start);
}

}  // namespace

extern "C" {

WRAP_OF(pthread_mutex_lock, pthread_mutex_t)
WRAP_OF(pthread_mutex_trylock, pthread_mutex_t)
WRAP_OF(pthread_mutex_unlock, pthread_mutex_t)
WRAP_TIMED(pthread_mutex_timedlock, pthread_mutex_t)
WRAP_OF(pthread_rwlock_rdlock, pthread_rwlock_t)
WRAP_OF(pthread_rwlock_wrlock, pthread_rwlock_t)
WRAP_OF(pthread_rwlock_tryrdlock, pthread_rwlock_t)
WRAP_OF(pthread_rwlock_trywrlock, pthread_rwlock_t)
WRAP_OF(pthread_rwlock_unlock, pthread_rwlock_t)
WRAP_OF(pthread_spin_lock, pthread_spinlock_t)
WRAP_OF(pthread_spin_trylock, pthread_spinlock_t)
WRAP_OF(pthread_spin_unlock, pthread_spinlock_t)
WRAP_OF(pthread_barrier_wait, pthread_barrier_t)
WRAP_OF(sem_post, sem_t)
WRAP_OF(sem_wait, sem_t)
WRAP_OF(sem_trywait, sem_t)
WRAP_TIMED(sem_timedwait, sem_t)
WRAP(pthread_cond_wait, mutex, (pthread_cond_t * condition, pthread_mutex_t* mutex),
     (condition, mutex))
WRAP(pthread_cond_timedwait, mutex,
     (pthread_cond_t * condition, pthread_mutex_t* mutex, const timespec* until),
     (condition, mutex, until))
#if __GLIBC_PREREQ(2, 30)
WRAP_CLOCKED(pthread_mutex_clocklock, pthread_mutex_t)
WRAP_CLOCKED(sem_clockwait, sem_t)
WRAP(pthread_cond_clockwait, mutex,
     (pthread_cond_t * condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* until),
     (condition, mutex, clock, until))
#endif

// What the first caller waits for is known only once its function has run, and by then another
// caller may have returned. So the function's end releases.
int __real_pthread_once(pthread_once_t* once, void (*function)());
int __wrap_pthread_once(pthread_once_t* once, void (*function)()) {
  static thread_local std::pair<pthread_once_t*, void (*)()> pending;
  pending = {once, function};
  const auto run_and_release = [] {
    const auto [object, run] = pending;
    run();
    through(object, [] { return 0; });
  };
  return through(once, [&] { return __real_pthread_once(once, run_and_release); });
}

// The guard of a function's static variable, whose quick test is an atomic load of the same
// address.
WRAP_OF(__cxa_guard_acquire, void)
void __real___cxa_guard_release(void* guard);
void __wrap___cxa_guard_release(void* guard) {
  through(guard, [] { return 0; });
  __real___cxa_guard_release(guard);
}

// All pipes and sockets count as one object. accesses.cpp has `write`.
ssize_t __real_read(int descriptor, void* to, std::size_t size);
ssize_t __wrap_read(int descriptor, void* to, std::size_t size) {
  return through(nullptr, [&] { return __real_read(descriptor, to, size); });
}

int __real_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                          void* argument);
int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                          void* argument) {
  int error = 0;
  start_thread([&] {
    error = __real_pthread_create(thread, attributes, run, argument);
    return error == 0 ? *thread : pthread_t{};
  });
  return error;
}

int __real_pthread_join(pthread_t thread, void** result);
int __wrap_pthread_join(pthread_t thread, void** result) {
  const std::uint64_t before = warpschoolHostWillJoin();
  const int error = __real_pthread_join(thread, result);
  if (error == 0) warpschoolHostJoined(thread, before);
  return error;
}

// The C++ library makes these three calls itself, out of the linker's sight. They are
// std::thread's _M_start_thread and join, and std::condition_variable's wait.
#define START_THREAD \
  _ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE
#define JOIN _ZNSt6thread4joinEv
#define WAIT _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE
#define PASTE(prefix, name) prefix##name
#define REAL(name) PASTE(__real_, name)
#define WRAPPED(name) PASTE(__wrap_, name)

void REAL(START_THREAD)(std::thread* thread, void* state, void (*depend)());
void WRAPPED(START_THREAD)(std::thread* thread, void* state, void (*depend)()) {
  start_thread([&] {
    REAL(START_THREAD)(thread, state, depend);
    return thread->native_handle();
  });
}

void REAL(JOIN)(std::thread* thread);
void WRAPPED(JOIN)(std::thread* thread) {
  const pthread_t handle = thread->native_handle();
  const std::uint64_t before = warpschoolHostWillJoin();
  REAL(JOIN)(thread);
  warpschoolHostJoined(handle, before);
}

void REAL(WAIT)(std::condition_variable* condition, std::unique_lock<std::mutex>* lock);
void WRAPPED(WAIT)(std::condition_variable* condition, std::unique_lock<std::mutex>* lock) {
  through(lock->mutex()->native_handle(), [&] {
    REAL(WAIT)(condition, lock);
    return 0;
  });
}

}  // extern "C"
