/* Gives a program clocks that start at a fixed time and advance by a fixed step at each swap.
 *
 * So that nothing waits for ever, a thread's time also advances while it sleeps, times out or spins on the
 * clock. That counts towards the current step, and only the excess adds to it. Each thread keeps its own
 * count, so that the timing of sound and loading threads cannot reach the one that draws. */
#include "platform/preload/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "platform/preload/next.h"

static const int64_t microsecond = 1000, millisecond = 1000000, second = 1000000000;
/* Both are in the past, so a deadline that reaches the kernel by another way ends early instead of never. */
static const int64_t monotonic_start = 10 * second, calendar_start = 1590969600 * second; /* 1 June 2020 */
static const int64_t longest_wait = 3000000000 * second;
static const unsigned reads_before_spinning = 1000;
static const int64_t spin_step = 10 * microsecond;

static _Thread_local struct {
  int64_t stepped; /* the sum of the steps when this thread last looked */
  int64_t excess, waited;
  unsigned reads; /* since its time last advanced */
} thread;

/* Stands at frame 0 in a process that has lost the variable. */
static const volatile dtexl_clock* shared_clock(void) {
  static const dtexl_clock stopped = {0, 60};
  static const dtexl_clock* _Atomic clock;
  if (!clock) {
    const char* path = getenv(DTEXL_CLOCK_VARIABLE);
    const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return &stopped;
    const void* mapped = mmap(NULL, sizeof *clock, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    clock = mapped == MAP_FAILED ? &stopped : mapped;
  }
  return clock;
}

static int64_t positive_part(int64_t value) { return value > 0 ? value : 0; }

static int64_t elapsed(void) {
  const volatile dtexl_clock* clock = shared_clock();
  const int64_t stepped = (int64_t)(clock->frames * second / clock->hz);
  if (stepped > thread.stepped) {
    thread.excess += positive_part(thread.waited - (stepped - thread.stepped));
    thread.stepped = stepped;
    thread.waited = 0;
    thread.reads = 0;
  }
  return thread.stepped + thread.excess + thread.waited;
}

static void advance_to(int64_t end) {
  const int64_t wait = positive_part(end - elapsed());
  thread.waited += wait;
  if (wait) thread.reads = 0;
}

static int64_t read_clock(void) {
  const int64_t now = elapsed();
  if (thread.reads < reads_before_spinning)
    ++thread.reads;
  else
    thread.waited += spin_step;
  return now;
}

/* Negative for the clocks that stay real: those of CPU time. */
static int64_t start_of(clockid_t clock) {
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI: return calendar_start;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_BOOTTIME: return monotonic_start;
    default: return -1;
  }
}

static int64_t from_timespec(const struct timespec* time) {
  return time->tv_sec >= longest_wait / second ? longest_wait
                                               : positive_part(time->tv_sec) * second + time->tv_nsec;
}

static struct timespec to_timespec(int64_t time) { return (struct timespec){time / second, time % second}; }

int clock_gettime(clockid_t clock_id, struct timespec* tp) {
  if (start_of(clock_id) < 0) return DTEXL_NEXT(clock_gettime)(clock_id, tp);
  *tp = to_timespec(start_of(clock_id) + read_clock());
  return 0;
}

int gettimeofday(struct timeval* restrict tv, void* restrict tz) {
  if (tz) *(struct timezone*)tz = (struct timezone){0};
  const int64_t now = calendar_start + read_clock();
  *tv = (struct timeval){now / second, now % second / microsecond};
  return 0;
}

time_t time(time_t* timer) {
  const time_t now = (calendar_start + read_clock()) / second;
  if (timer) *timer = now;
  return now;
}

/* The first step's worth of sleep in a frame takes no real time, so a frame limiter does not slow a capture.
 * The rest does, since the thread may be waiting for another. */
int clock_nanosleep(clockid_t clock_id, int flags, const struct timespec* req, struct timespec* rem) {
  if (start_of(clock_id) < 0 || req->tv_sec < 0 || req->tv_nsec < 0 || req->tv_nsec >= second)
    return DTEXL_NEXT(clock_nanosleep)(clock_id, flags, req, rem);
  const int64_t now = elapsed();
  const int64_t end = from_timespec(req) + (flags & TIMER_ABSTIME ? -start_of(clock_id) : now);
  const int64_t skipped = positive_part(second / (int64_t)shared_clock()->hz - thread.waited);
  struct timespec left = to_timespec(positive_part(end - now - skipped));
  const int error = DTEXL_NEXT(clock_nanosleep)(CLOCK_MONOTONIC, 0, &left, &left);
  advance_to(end - (error ? from_timespec(&left) : 0));
  if (error && rem && !(flags & TIMER_ABSTIME)) *rem = left;
  return error;
}

int nanosleep(const struct timespec* requested_time, struct timespec* remaining) {
  const int error = clock_nanosleep(CLOCK_MONOTONIC, 0, requested_time, remaining);
  if (error) errno = error;
  return error ? -1 : 0;
}

int usleep(useconds_t useconds) {
  const struct timespec duration = to_timespec(useconds * microsecond);
  return nanosleep(&duration, NULL);
}

unsigned sleep(unsigned seconds) {
  struct timespec left = {seconds, 0};
  return nanosleep(&left, &left) == 0 ? 0 : (unsigned)left.tv_sec;
}

/* Waits for events are real. One that times out takes the thread's time to its end. */
#define WAIT_FOR(duration, call)              \
  const int64_t end = elapsed() + (duration); \
  const int result = (call);                  \
  if (result == 0) advance_to(end);           \
  return result

int poll(struct pollfd* fds, nfds_t nfds, int timeout) {
  WAIT_FOR(timeout * millisecond, DTEXL_NEXT(poll)(fds, nfds, timeout));
}

int ppoll(struct pollfd* fds, nfds_t nfds, const struct timespec* timeout, const sigset_t* ss) {
  WAIT_FOR(timeout ? from_timespec(timeout) : 0, DTEXL_NEXT(ppoll)(fds, nfds, timeout, ss));
}

int epoll_wait(int epfd, struct epoll_event* events, int maxevents, int timeout) {
  WAIT_FOR(timeout * millisecond, DTEXL_NEXT(epoll_wait)(epfd, events, maxevents, timeout));
}

int select(int nfds, fd_set* restrict readfds, fd_set* restrict writefds, fd_set* restrict exceptfds,
           struct timeval* restrict timeout) {
  WAIT_FOR(timeout ? from_timespec(&(struct timespec){timeout->tv_sec, timeout->tv_usec * microsecond}) : 0,
           DTEXL_NEXT(select)(nfds, readfds, writefds, exceptfds, timeout));
}

int pselect(int nfds, fd_set* restrict readfds, fd_set* restrict writefds, fd_set* restrict exceptfds,
            const struct timespec* restrict timeout, const sigset_t* restrict sigmask) {
  WAIT_FOR(timeout ? from_timespec(timeout) : 0,
           DTEXL_NEXT(pselect)(nfds, readfds, writefds, exceptfds, timeout, sigmask));
}

/* A deadline in our time, and the real one that is as far away. */
typedef struct {
  int64_t end;
  struct timespec real;
} deadline;

/* A condition variable hides which clock it uses, but the two are fifty years apart. */
static deadline make_deadline(const struct timespec* time) {
  const int64_t given = from_timespec(time);
  const int64_t end = given - (given > calendar_start / 2 ? calendar_start : monotonic_start);
  struct timespec now;
  DTEXL_NEXT(clock_gettime)(CLOCK_MONOTONIC, &now);
  return (deadline){end, to_timespec(from_timespec(&now) + positive_part(end - elapsed()))};
}

#define WAIT_UNTIL(time, function, ...)                                                 \
  const deadline until = make_deadline(time);                                           \
  const int result = DTEXL_NEXT(function)(__VA_ARGS__, CLOCK_MONOTONIC, &until.real);   \
  if (result == ETIMEDOUT || (result < 0 && errno == ETIMEDOUT)) advance_to(until.end); \
  return result

int pthread_cond_clockwait(pthread_cond_t* restrict cond, pthread_mutex_t* restrict mutex, clockid_t clock_id,
                           const struct timespec* restrict abstime) {
  (void)clock_id;
  WAIT_UNTIL(abstime, pthread_cond_clockwait, cond, mutex);
}

int pthread_mutex_clocklock(pthread_mutex_t* restrict mutex, clockid_t clockid,
                            const struct timespec* restrict abstime) {
  (void)clockid;
  WAIT_UNTIL(abstime, pthread_mutex_clocklock, mutex);
}

int sem_clockwait(sem_t* restrict sem, clockid_t clock, const struct timespec* restrict abstime) {
  (void)clock;
  WAIT_UNTIL(abstime, sem_clockwait, sem);
}

int pthread_cond_timedwait(pthread_cond_t* restrict cond, pthread_mutex_t* restrict mutex,
                           const struct timespec* restrict abstime) {
  return pthread_cond_clockwait(cond, mutex, CLOCK_REALTIME, abstime);
}

int pthread_mutex_timedlock(pthread_mutex_t* restrict mutex, const struct timespec* restrict abstime) {
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, abstime);
}

int sem_timedwait(sem_t* restrict sem, const struct timespec* restrict abstime) {
  return sem_clockwait(sem, CLOCK_REALTIME, abstime);
}
