// The baseline: cuLaunchKernel in a plain loop. The two functions come from
// the driver that Go has loaded, so building needs no toolkit.
#include <pthread.h>
#include <stdint.h>
#include <time.h>

int cuCtxSetCurrent(void *context);
int cuLaunchKernel(void *kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned shared,
                   void *stream, void **params, void **extra);

// One stream's share of the work. It is cWorker in Go.
struct worker {
  void *context, *kernel, *stream;
  uint64_t x, y;
  int32_t n, launches;
};

static pthread_barrier_t ready;

static int64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static int loop(struct worker *w) {
  float a = 2;
  void *params[] = {&w->n, &a, &w->x, &w->y};
  int result = 0;
  for (int i = 0; i < w->launches && !result; i++) {
    result = cuLaunchKernel(w->kernel, 1, 1, 1, w->n, 1, 1, 0, w->stream, params, 0);
  }
  return result;
}

static void *helper(void *worker) {
  intptr_t result = cuCtxSetCurrent(((struct worker *)worker)->context);
  pthread_barrier_wait(&ready);
  return (void *)(result ? result : loop(worker));
}

// run_workers runs the first worker on this thread, whose context is current, and
// each other on a thread of its own. It returns the nanoseconds from when all
// were ready until all had finished, or minus a CUresult.
int64_t run_workers(struct worker *workers, int count) {
  pthread_t threads[count];
  pthread_barrier_init(&ready, 0, count);
  for (int i = 1; i < count; i++) pthread_create(&threads[i], 0, helper, &workers[i]);
  pthread_barrier_wait(&ready);
  int64_t start = now();
  intptr_t failure = loop(&workers[0]);
  for (int i = 1; i < count; i++) {
    void *result;
    pthread_join(threads[i], &result);
    if (result) failure = (intptr_t)result;
  }
  int64_t elapsed = now() - start;
  pthread_barrier_destroy(&ready);
  return failure ? -failure : elapsed;
}
