/* The launcher runs one untrusted program after another, and reports what each did.
 *
 *   judge (Python) --socket-- launcher           sets up the isolation that all runs share
 *                               `- init          one a run: reads the request, watches, replies
 *                                   `- program   and all that it starts
 *
 * Whatever can be done once is done by the launcher, and the next init is made while the judge is
 * still busy with the last reply. The program is charged from its execve on, so no set-up counts.
 * Init may share the launcher's memory, so it keeps its state in `struct run`, and frees what it took.
 *
 * A fault of ours is a line on the launcher's standard error, followed by its exit. It never
 * travels in a reply. When the socket closes, the program is killed and everything ends.
 */
#ifndef LAUNCHER_H
#define LAUNCHER_H

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MB (1024 * 1024)
#if defined(__x86_64__)
#define ONLY_ON_X86(...) __VA_ARGS__
#else
#define ONLY_ON_X86(...)
#endif

enum { TICK_US = 10000 }; /* how often init looks at the program */

enum accounting { BY_CGROUP, BY_TRACE, BY_WALL };

/* From the command line, and fixed for the launcher's life. */
struct config {
    bool namespaces; /* or else Landlock */
    int landlock_version;
    enum accounting accounting;
    const char *cgroup_usage; /* cpu.stat or cpuacct.usage, of a cgroup that we are alone in */
    int core;
    int user; /* whom to become, or -1 to stay as we are */
    const char *workspace;
    char **view; /* triples of verb, path and link target; see view.py */
    int listener; /* for the calls that broker.c makes on a program's behalf, or -1 */
};

/* The wire formats. isolated.py mirrors them. */
struct limits {
    uint64_t cpu_us, wall_us, memory_kb, output_bytes, stderr_bytes;
    uint64_t processes, process_backstop, open_files, scratch_bytes, stack_bytes;
};

struct request {
    char *text; /* which holds all the strings below */
    struct limits limits;
    bool writable;
    const char *entry, *puzzle, *support, *scratch; /* relative to the workspace; "" for none */
    const char *input;
    int pipes[2]; /* in place of that and of the output's stream, or -1 */
    char **argv, **env;
    char **work; /* triples of verb, path and source, or NULL; see command.py */
};

enum limit { WITHIN_LIMITS, OVER_CPU, OVER_WALL, OVER_MEMORY, OVER_OUTPUT, OVER_PROCESSES, OVER_SCRATCH };
enum scratch_excess { NO_EXCESS, TOO_LARGE, TOO_MANY, TOO_DEEP, UNREADABLE };

struct facts {
    uint64_t wait_status, exec_errno, exceeded, scratch_excess, cpu_us, wall_us, memory_kb, held_up_us;
    uint64_t scratch_is_as_new; /* so it can serve the next run */
};

struct stream {
    int fd;
    char *data;
    uint64_t kept, most, seen;
    bool busy; /* it writes enough that we must read as it goes */
};

/* The folders of a run, as init and the program both know them. */
struct places {
    char entry[PATH_MAX], scratch[PATH_MAX];
};

struct cpu {
    uint64_t start_ns, buried_ns;
    bool is_following; /* the program's children */
};

struct stalls {
    struct {
        uint64_t at_us, program_us, init_us, pid_sum;
        bool was_asleep;
    } last;
    int64_t stopped_us, crowded_us;
    int64_t lost_us, idle_before_us; /* from the first sign of a crowd */
    bool has_seen_crowd;
};

struct work {
    int folder;                /* the one that the program starts in */
    struct stat made, scratch; /* it and the folder around it, before the program started */
    bool has_changed_metadata; /* through the broker */
};

struct run {
    const struct config *config;
    struct request request;
    struct places places;
    int control;
    int ruleset;  /* Landlock's, or -1 */
    pid_t leader; /* the program's first process, and its process group */
    uint64_t started_us;
    unsigned ticks;
    bool was_over_memory; /* at the last tick */
    struct cpu cpu;
    struct stalls stalls;
    struct work work;
    struct stream out, err;
    struct facts facts;
};

/* fault.c */
void faults_open(void);
bool faults_seen(void);
_Noreturn void fault(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define MUST(call, ...) ((call) < 0 ? fault(__VA_ARGS__) : (void)0)

/* text.c */
void join_path(char path[PATH_MAX], const char *folder, const char *name);
bool read_text(int folder, const char *name, char *text, size_t size);

/* protocol.c */
void wait_for_judge(int control);
bool read_request(int control, struct request *request);
void free_request(struct request *request);
void send_reply(const struct run *run);

/* namespaces.c */
void namespaces_enter(void);
void namespaces_build_root(const struct config *config);
void namespaces_mount_proc(void);
void namespaces_mount_folders(struct run *run);

/* landlock.c */
void landlock_open_view(struct config *config);
int landlock_new_ruleset(const struct config *config);
void landlock_grant_folders(struct run *run);
void landlock_restrict(const struct run *run);

/* seccomp.c */
void seccomp_for_every_level(void);
int seccomp_for_landlock(int landlock_version);
void seccomp_confine_signals(bool has_broker);
long seccomp_own_call(long number, long first, long second, long third, long fourth);

/* broker.c */
void broker_answer(struct run *run);

/* identity.c */
void identity_become(const struct config *config);
void identity_drop_capabilities(bool keep_read_search);

/* work.c */
void work_enter(struct run *run);
bool work_clear(const struct run *run);

/* start.c */
void start_program(struct run *run, volatile pid_t *group);

/* cpu.c */
uint64_t now_us(void);
void cpu_open(const struct config *config);
void cpu_let_tick_pass(void);
void cpu_start(struct run *run);
void cpu_resume(struct run *run, pid_t pid, int stop_code);
void cpu_bury(struct run *run, pid_t pid);
uint64_t cpu_of_init_us(void);
uint64_t cpu_of_living_ns(const struct run *run, pid_t pid);
uint64_t cpu_used_us(const struct run *run, uint64_t living_ns);

/* mappings.c */
struct mappings {
    uint64_t memory_bytes, file_bytes;
    size_t count;
    struct mapping {
        uint64_t inode, bytes;
        bool is_memory;
    } each[128];
};
void count_mappings(struct mappings *seen, int task, uint64_t least_file_bytes);

/* census.c */
struct census {
    uint64_t processes, threads, memory_kb, living_cpu_ns, deleted_bytes, pid_sum;
    bool is_runnable; /* in any of its threads */
    struct mappings mappings;
};
enum census_extras { COUNT_SHARED_PAGES_ONCE = 1, FIND_WHAT_IS_HIDDEN = 2 };
struct census take_census(const struct run *run, unsigned extras);

/* stalls.c */
void stalls_note(struct run *run, const struct census *census, uint64_t at_us);
void stalls_skip(struct run *run, uint64_t until_us);
uint64_t stalls_total_us(const struct run *run);

/* weigh.c */
struct weight {
    uint64_t bytes, files;
    enum scratch_excess obstacle; /* what kept us from weighing all of it */
};
uint64_t weight_of(const struct stat *file);
void weigh_folder(struct weight *total, const char *path, uint64_t most);
void weigh_file_system(struct weight *total, const char *path);
enum scratch_excess excess_of(const struct weight *total, uint64_t most);
uint64_t weigh_deleted_files(int process_folder);

/* streams.c */
void stream_open(struct stream *stream, int number);
void stream_read(struct stream *stream);

/* watch.c */
void watch_program(struct run *run);

#endif
