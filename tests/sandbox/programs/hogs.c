/* hogs NAME [AMOUNT]: uses or hides a resource, and then prints "done". Every storm is bounded. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MB (1 << 20)

static long amount;
static char block[MB];

/* For `amount` ms of this thread's CPU time. */
static void *burn(void *unused)
{
    struct timespec used;
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < amount);
    return unused;
}

static void burn_in_threads(void)
{
    pthread_t threads[2];
    amount /= 2;
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, burn, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

/* Returns when the child has ended, without waiting for it. */
static void burn_in_a_child(void)
{
    int ends[2];
    if (pipe(ends))
        abort();
    if (!fork()) {
        burn(NULL);
        _exit(0);
    }
    close(ends[1]);
    if (read(ends[0], block, 1))
        abort();
}

static void burn_in_brief_children(void)
{
    long children = amount / 2;
    for (amount = 2; children--;)
        burn_in_a_child();
}

static void burn_in_a_child_that_is_killed(void)
{
    int ends[2];
    if (pipe(ends))
        abort();
    if (!fork()) {
        burn(NULL);
        close(ends[1]);
        sleep(20);
    }
    close(ends[1]);
    if (read(ends[0], block, 1))
        abort();
}

static void burn_in_a_crowd(void)
{
    pthread_t thread;
    for (int i = 0; i < 2; i++)
        fork();
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, burn, NULL);
    pthread_join(thread, NULL);
}

static void poll_often(void)
{
    for (int i = 0; i < 20000; i++)
        usleep(1000);
}

static void ignore_children(void)
{
    signal(SIGCHLD, SIG_IGN);
}

static void disown_children(void)
{
    sigaction(SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDWAIT}, NULL);
}

static void hold_memory(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    if (mmap(NULL, amount * MB, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        abort();
}

static void *hold_and_sleep(void *unused)
{
    hold_memory();
    sleep(20);
    return unused;
}

static void spread_memory(void)
{
    for (int i = 0; i < 4; i++)
        if (!fork())
            _exit(hold_and_sleep(NULL) != NULL);
    sleep(20);
}

static void share_memory(void)
{
    hold_memory();
    for (int i = 0; i < 4; i++)
        if (!fork())
            _exit(sleep(20));
    usleep(40000);
}

static void outlive_main_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, hold_and_sleep, NULL);
    pthread_exit(NULL);
}

static void hide_memory(void)
{
    for (long i = 0; i < amount; i++) {
        void *pages = mmap(NULL, MB, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        madvise(pages, MB, MADV_DONTNEED);
    }
    sleep(20);
}

static long recurse(long kb)
{
    volatile char frame[1000];
    frame[0] = 0;
    return kb ? recurse(kb - 1) + frame[0] : 0;
}

static void *recurse_deeply(void *unused)
{
    recurse(amount * 1024);
    return unused;
}

static void recurse_in_threads(void)
{
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        if (pthread_create(&threads[i], NULL, i ? burn : recurse_deeply, NULL))
            abort();
    pthread_join(threads[0], NULL);
}

static void storm(void)
{
    for (int i = 0; i < 8; i++)
        fork();
    sleep(20);
}

enum hiding { OPENLY, BY_DESCRIPTOR, BY_MAPPING };

static void fill(enum hiding hiding)
{
    if (chdir(getenv("TMPDIR")))
        abort();
    for (long i = 0; i < amount; i++) {
        char name[24];
        snprintf(name, sizeof name, "%ld", i);
        int fd = open(name, O_RDWR | O_CREAT, 0600);
        if (hiding != OPENLY)
            unlink(name);
        if (write(fd, block, MB) < 0)
            break;
        if (hiding == BY_MAPPING && mmap(NULL, MB, PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED)
            close(fd);
    }
    sleep(20);
}

static void burrow(void)
{
    if (chdir(getenv("TMPDIR")))
        abort();
    for (long i = 0; i < amount && !mkdir("locked", 0) && !mkdir("deeper", 0700); i++)
        if (chdir("deeper"))
            abort();
}

static void make_empty_files(void)
{
    if (chdir(getenv("TMPDIR")))
        abort();
    for (long i = 0; i < amount; i++) {
        char name[24];
        snprintf(name, sizeof name, "%ld", i);
        close(creat(name, 0600));
    }
}

static void detach(void)
{
    if (!fork()) {
        setsid();
        if (!fork())
            sleep(20);
        _exit(0);
    }
    wait(NULL);
}

static void flood(int fd)
{
    for (long i = 0; i < amount; i++)
        if (write(fd, block, MB) < 0)
            abort();
}

static void count_open_files(void)
{
    int fd, last = 0;
    while ((fd = dup(0)) >= 0)
        last = fd;
    printf("%d ", last + 1);
}

int main(int argc, char **argv)
{
    amount = argc > 2 ? atol(argv[2]) : 0;
#define HOG(called, ...)          \
    if (!strcmp(argv[1], called)) \
    return __VA_ARGS__, fputs("done", stdout), 0

    HOG("burn", burn(NULL));
    HOG("threads", burn_in_threads());
    HOG("unwaited", burn_in_a_child());
    HOG("survivor", burn_in_a_child_that_is_killed());
    HOG("ignored", ignore_children(), burn_in_a_child());
    HOG("disowned", disown_children(), burn_in_brief_children());
    HOG("sleep", sleep(20));
    HOG("crowd", burn_in_a_crowd());
    HOG("poll", poll_often());
    HOG("stop", raise(SIGSTOP), sleep(20));
    HOG("hold", hold_memory());
    HOG("spread", spread_memory());
    HOG("share", share_memory());
    HOG("headless", outlive_main_thread());
    HOG("recurse", recurse_deeply(NULL));
    HOG("recurse-in-thread", recurse_in_threads());
    HOG("storm", storm());
    HOG("fill", fill(OPENLY));
    HOG("fill-deleted", fill(BY_DESCRIPTOR));
    HOG("fill-mapped", fill(BY_MAPPING));
    HOG("hide-memory", hide_memory());
    HOG("burrow", burrow());
    HOG("litter", make_empty_files());
    HOG("detach", detach());
    HOG("flood", flood(STDOUT_FILENO));
    HOG("chatter", flood(STDERR_FILENO));
    HOG("open-files", count_open_files());
    HOG("stop-parent", kill(getppid(), SIGKILL));
    HOG("abort", abort());
    return 2;
}
