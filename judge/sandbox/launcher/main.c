/* The launcher's and init's lives, as lists of steps. launcher.h has the overview. */
#include "launcher.h"

#include <sched.h>
#include <sys/mman.h>

static struct config parse(int argc, char **argv)
{
    enum { LEVEL = 1, LANDLOCK, ACCOUNTING, USAGE, CORE, USER, WORKSPACE, VIEW };
    if (argc < VIEW || (argc - VIEW) % 3) {
        errno = EINVAL;
        fault("read the command line, which only the judge should write");
    }
    return (struct config){
        .namespaces = !strcmp(argv[LEVEL], "namespaces"),
        .landlock_version = atoi(argv[LANDLOCK]),
        .accounting = !strcmp(argv[ACCOUNTING], "cgroup")  ? BY_CGROUP
                      : !strcmp(argv[ACCOUNTING], "trace") ? BY_TRACE
                                                           : BY_WALL,
        .cgroup_usage = argv[USAGE],
        .core = atoi(argv[CORE]),
        .user = atoi(argv[USER]),
        .workspace = argv[WORKSPACE],
        .view = argv + VIEW,
        .listener = -1,
    };
}

/* Programs must not inherit the accidents of how the judge was started. */
static int shed_inheritance(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    umask(022);
    MUST(chdir("/"), "leave the judge's folder");

    int control, null;
    MUST(control = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "keep the judge's socket");
    MUST(null = open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null");
    for (int number = 0; number < 3; number++)
        MUST(dup2(null, number), "reset descriptor %d", number);
    close(null);
    return control;
}

static void pin_to(int core)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    MUST(sched_setaffinity(0, sizeof cores, &cores), "pin to core %d", core);
}

struct service {
    const struct config *config;
    int control;
    volatile pid_t *group; /* of the program that is running */
    /* An init that shares the launcher's memory is a tenth of a millisecond cheaper than a copy.
     * But that memory's peak counts as the program's own, so a large output puts an end to it. */
    bool shares_memory;
};

/* Returns 0 if there may be another request. */
static int be_init(void *argument)
{
    struct service *service = argument;
    const struct config *config = service->config;
    struct run run = {.config = config, .control = service->control, .ruleset = -1};
    MUST(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphans");
    if (config->namespaces)
        namespaces_mount_proc();
    else
        run.ruleset = landlock_new_ruleset(config);
    stream_open(&run.out, STDOUT_FILENO);
    stream_open(&run.err, STDERR_FILENO);

    if (!read_request(run.control, &run.request))
        return 1;

    if (config->namespaces)
        namespaces_mount_folders(&run);
    else
        landlock_grant_folders(&run);
    work_enter(&run);
    start_program(&run, service->group);
    watch_program(&run);
    *service->group = 0;
    send_reply(&run);
    service->shares_memory &= run.out.seen + run.err.seen < MB / 16;
    free_request(&run.request);
    free(run.out.data);
    free(run.err.data);
    return 0;
}

static void serve(const struct config *config, int control)
{
    volatile pid_t *group =
        mmap(NULL, sizeof *group, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (group == MAP_FAILED)
        fault("share a page with init");
    MUST(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphans");

    static char stack[256 * 1024] __attribute__((aligned(16)));
    struct service service = {config, control, group, .shares_memory = true};
    int status = 0;
    while (status == 0) {
        long fresh = config->namespaces ? CLONE_NEWPID | CLONE_NEWNS : 0;
        long shared = service.shares_memory ? CLONE_VM : 0;
        pid_t init = clone(be_init, stack + sizeof stack, fresh | shared | SIGCHLD, &service);
        MUST(init, "start a run's init");
        MUST(waitpid(init, &status, 0), "wait for init");
    }

    /* An init that dies takes its PID namespace along. Without one, it leaves the work to us. */
    if (!config->namespaces && *group)
        kill(-*group, SIGKILL);
    while (waitpid(-1, NULL, __WALL) > 0)
        continue;
}

int main(int argc, char **argv)
{
    faults_open();
    struct config config = parse(argc, argv);
    int control = shed_inheritance();
    cpu_open(&config);
    if (config.namespaces)
        namespaces_enter();
    wait_for_judge(control);
    pin_to(config.core); /* after the move to a cgroup, which can reset it */
    if (config.namespaces)
        namespaces_build_root(&config);
    else
        landlock_open_view(&config);
    identity_become(&config);
    seccomp_for_every_level();
    if (!config.namespaces)
        config.listener = seccomp_for_landlock(config.landlock_version);
    serve(&config, control);
    return 0;
}
