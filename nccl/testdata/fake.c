// A stand-in for libnccl that moves no data. It logs each call, keeps NCCL's rules on threads, groups and aborts,
// and logs BUG where the caller breaks one.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <pthread.h>
#include <unistd.h>

enum { SUCCESS = 0, INVALID_USAGE = 5, REMOTE_ERROR = 6, IN_PROGRESS = 7 };
enum { WELL, NEVER_JOINS, NEVER_SPLITS, NEVER_CALLS, DIES, REFUSES, REFUSES_JOIN, AWAITS_ALL }; // what the peer or NCCL does

typedef struct { char internal[128]; } Id;
typedef struct { size_t size; unsigned magic, version; int blocking, a, b, c; char *net; int splitShare, d; } Config;
// A call that does not block is a job in the storage of the thread that made it.
typedef struct { atomic_int running; } Job;
typedef struct Comm {
  Job *job; // until the caller has done what this version needs to let go of it
  int rank, size, blocking, splitShare;
  int polls; // until it is no longer in progress; negative for never
  struct Comm *child, **childOut;
  atomic_int *aborted, freed, callers;
} Comm;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char text[1 << 16], taken[1 << 16];
static atomic_int mode, blocked, joined;
static _Thread_local int depth;
static _Thread_local Job *threadJob;

static void note(const char *format, ...) {
  va_list args;
  va_start(args, format);
  pthread_mutex_lock(&lock);
  size_t n = strlen(text);
  vsnprintf(text + n, sizeof text - n, format, args);
  pthread_mutex_unlock(&lock);
  va_end(args);
}

const char *fakeLog(void) {
  pthread_mutex_lock(&lock);
  strcpy(taken, text);
  text[0] = 0;
  pthread_mutex_unlock(&lock);
  return taken;
}
void fakeMode(int m) { mode = m; }
int fakeBlocked(void) { return blocked; }

static const char *name(Comm *c) {
  if (c->freed) note("BUG: use after free\n");
  return c->blocking ? "work" : "guard";
}

static Comm *make(int rank, Config *config, atomic_int *aborted) {
  if (config->magic != 0xcafebeef || config->size != sizeof *config) note("BUG: bad config\n");
  Comm *c = calloc(1, sizeof *c);
  c->rank = rank, c->blocking = config->blocking, c->splitShare = config->splitShare;
  c->aborted = aborted ? aborted : calloc(1, sizeof *aborted);
  return c;
}

static void startJob(Comm *c, int polls) {
  if (!threadJob) threadJob = calloc(1, sizeof *threadJob);
  if (threadJob->running++) note("BUG: the thread still has a job\n");
  c->job = threadJob, c->polls = polls;
}

// abortJob has the faults of the older versions.
static void abortJob(Comm *c) {
  if (!c->job) return;
  if (VERSION < 21900 && c->polls && c->job != threadJob) note("BUG: the job is left running on another thread\n");
  else if (c->polls) c->job->running = 0;
  else if (VERSION >= 21900) note("BUG: cleared a job that another call may be using\n");
}

int ncclGetVersion(int *version) { return *version = VERSION, SUCCESS; }
const char *ncclGetErrorString(int code) { return code == REMOTE_ERROR ? "remote process exited" : "invalid usage"; }
const char *ncclGetLastError(Comm *c) { return "a warning\nof two lines"; }

int ncclGetUniqueId(Id *id) {
  for (int i = 0; i < 128; i++) id->internal[i] = 3 * i + 1;
  return SUCCESS;
}

int ncclCommInitRankConfig(Comm **out, int size, Id id, int rank, Config *config) {
  Id want;
  ncclGetUniqueId(&want);
  if (memcmp(&id, &want, sizeof id)) note("BUG: the ID is damaged\n");
  note("init rank %d of %d\n", rank, size);
  if (mode == REFUSES_JOIN) return INVALID_USAGE;
  *out = make(rank, config, NULL);
  (*out)->size = size, joined++;
  startJob(*out, mode == NEVER_JOINS ? -1 : 3);
  return IN_PROGRESS;
}

int ncclCommSplit(Comm *c, int color, int key, Comm **out, Config *config) {
  if (c->polls || key != c->rank) note("BUG: bad split\n");
  note("split %s\n", name(c));
  c->child = make(key, config, c->splitShare ? c->aborted : NULL), c->childOut = out;
  startJob(c, mode == NEVER_SPLITS ? -1 : 3);
  return SUCCESS; // as NCCL does, though there is no child yet
}

int ncclCommGetAsyncError(Comm *c, int *status) {
  name(c);
  int lacksRanks = mode == AWAITS_ALL && joined < c->size;
  if (c->polls > 0 && !lacksRanks && --c->polls == 0) {
    c->job->running = 0;
    if (VERSION >= 22600) c->job = NULL;
    if (c->child) *c->childOut = c->child;
  }
  *status = c->polls ? IN_PROGRESS : mode == DIES ? REMOTE_ERROR : SUCCESS;
  return SUCCESS;
}

int ncclCommCount(Comm *c, int *count) {
  if (c->polls) return INVALID_USAGE;
  c->job = NULL, *count = c->size;
  return SUCCESS;
}

static int end(const char *how, Comm *c) {
  if (!c) return SUCCESS;
  if (c->callers) note("BUG: freed during a call\n");
  note("%s %s\n", how, name(c));
  if (c->polls && c->child) *c->childOut = c->child; // a split that fails hands over its child all the same
  c->freed = 1;
  if (*how == 'a') abortJob(c), *c->aborted = 1;
  return SUCCESS;
}
int ncclCommAbort(Comm *c) { return end("abort", c); }
int ncclCommDestroy(Comm *c) { return end("destroy", c); }

int ncclGroupStart(void) { return note("start\n"), depth++, SUCCESS; }
int ncclGroupEnd(void) { return note(depth ? "end\n" : "BUG: no group on this thread\n"), depth--, SUCCESS; }

static int work(const char *what, void *src, void *dst, size_t n, int type, int op, int peer, Comm *c, void *stream) {
  if (c->callers++ || !c->blocking) note("BUG: concurrent or slow call\n");
  name(c);
  note("%s src=%#zx dst=%#zx n=%zu type=%d op=%d peer=%d rank=%d stream=%#zx depth=%d\n", what, src, dst, n, type, op, peer, c->rank, stream, depth);
  int result = mode == REFUSES ? INVALID_USAGE : SUCCESS;
  if (mode == NEVER_CALLS) {
    for (blocked++; !*c->aborted;) usleep(500);
    blocked--, result = 3;
  }
  c->callers--;
  return result;
}

#define SIDES void *src, void *dst, size_t n, int type
#define WHERE Comm *c, void *s
int ncclAllReduce(SIDES, int op, WHERE) { return work("AllReduce", src, dst, n, type, op, -1, c, s); }
int ncclReduce(SIDES, int op, int root, WHERE) { return work("Reduce", src, dst, n, type, op, root, c, s); }
int ncclReduceScatter(SIDES, int op, WHERE) { return work("ReduceScatter", src, dst, n, type, op, -1, c, s); }
int ncclBroadcast(SIDES, int root, WHERE) { return work("Broadcast", src, dst, n, type, -1, root, c, s); }
int ncclAllGather(SIDES, WHERE) { return work("AllGather", src, dst, n, type, -1, -1, c, s); }
int ncclSend(void *src, size_t n, int type, int peer, WHERE) { return work("Send", src, 0, n, type, -1, peer, c, s); }
int ncclRecv(void *dst, size_t n, int type, int peer, WHERE) { return work("Recv", 0, dst, n, type, -1, peer, c, s); }
#if VERSION >= 22800
int ncclAlltoAll(SIDES, WHERE) { return work("AlltoAll", src, dst, n, type, -1, -1, c, s); }
#endif
