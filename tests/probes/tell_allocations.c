/* Preloaded, it shows strace the allocations of a thread that sleeps on a timerfd: before setting
 * the timer, the thread writes "allocated" to descriptor -1 if it has since the last time. */

#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-identifier-naming): these are glibc's */
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
/* NOLINTEND(readability-identifier-naming) */

static _Thread_local int allocated __attribute__((tls_model("initial-exec")));

static void* noted(void* block) {
    allocated = 1;
    return block;
}

void* malloc(size_t size) { return noted(__libc_malloc(size)); }
void* calloc(size_t count, size_t size) { return noted(__libc_calloc(count, size)); }
void* realloc(void* block, size_t size) { return noted(__libc_realloc(block, size)); }
void* aligned_alloc(size_t alignment, size_t size) {
    return noted(__libc_memalign(alignment, size));
}

int timerfd_settime(int timer, int flags, const void* setting, void* before) {
    static const char mark[] = "allocated";
    if (allocated) syscall(SYS_write, -1, mark, sizeof mark - 1);
    allocated = 0;
    return (int)syscall(SYS_timerfd_settime, timer, flags, setting, before);
}
