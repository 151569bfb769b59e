/* The files that a program may open at the `landlock` level. What Landlock leaves open, seccomp.c
 * closes. The constants are spelt out because the host's headers are often older than its kernel. */
#include "launcher.h"

enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 }; /* on every architecture */
enum { GET_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum { SCOPE_ABSTRACT_SOCKETS = 1, SCOPE_SIGNALS = 2 }; /* from version 6 */

enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIR = 1 << 3,
    MAKE_CHAR = 1 << 6,
    MAKE_BLOCK = 1 << 11,
    ALL_OF_VERSION_1 = (1 << 13) - 1,
    REFER = 1 << 13,    /* from version 2; before it, no file can move between folders */
    TRUNCATE = 1 << 14, /* from version 3 */

    FOR_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
    READ = EXECUTE | READ_FILE | READ_DIR,
    WRITE = (ALL_OF_VERSION_1 | REFER | TRUNCATE) & ~(MAKE_CHAR | MAKE_BLOCK),
};

struct rule {
    uint64_t rights;
    int32_t fd;
} __attribute__((packed));

static struct rule *view_rules; /* opened once, while we may still be root */
static size_t view_rule_count;

static uint64_t known_rights(const struct config *config)
{
    int version = config->landlock_version;
    return ALL_OF_VERSION_1 | (version >= 2 ? REFER : 0) | (version >= 3 ? TRUNCATE : 0);
}

static struct rule open_rule(const struct config *config, const char *path, uint64_t rights)
{
    struct stat kind;
    int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &kind) < 0)
        fault("find %s", path);
    if (!S_ISDIR(kind.st_mode))
        rights &= FOR_FILES;
    return (struct rule){rights & known_rights(config), fd};
}

static void add_rule(int ruleset, struct rule rule)
{
    MUST(syscall(ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0), "add a Landlock rule");
}

void landlock_open_view(struct config *config)
{
    int offered = syscall(CREATE_RULESET, NULL, 0, GET_VERSION);
    MUST(offered, "use Landlock");
    if (!config->landlock_version || config->landlock_version > offered)
        config->landlock_version = offered;

    while (config->view[3 * view_rule_count])
        view_rule_count++;
    if (!(view_rules = calloc(view_rule_count, sizeof *view_rules)))
        fault("hold the Landlock rules");
    for (size_t i = 0; i < view_rule_count; i++) {
        const char *verb = config->view[3 * i], *path = config->view[3 * i + 1];
        uint64_t rights = !strcmp(verb, "list")     ? READ_DIR
                          : !strcmp(verb, "device") ? READ_FILE | WRITE_FILE
                                                    : READ;
        view_rules[i] = open_rule(config, path, rights);
    }
}

int landlock_new_ruleset(const struct config *config)
{
    /* An older kernel accepts the fields that it does not know as long as they are zero. */
    struct {
        uint64_t file_rights, network_rights, scopes;
    } handled = {
        .file_rights = known_rights(config),
        .scopes = config->landlock_version >= 6 ? SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS : 0,
    };
    int ruleset = syscall(CREATE_RULESET, &handled, sizeof handled, 0);
    MUST(ruleset, "create a Landlock ruleset");
    for (size_t i = 0; i < view_rule_count; i++) {
        add_rule(ruleset, view_rules[i]);
        close(view_rules[i].fd);
    }
    return ruleset;
}

static void grant(const struct run *run, const char *name, uint64_t rights)
{
    char path[PATH_MAX];
    if (!*name)
        return;
    join_path(path, run->config->workspace, name);
    add_rule(run->ruleset, open_rule(run->config, path, rights));
}

void landlock_grant_folders(struct run *run)
{
    const struct request *request = &run->request;
    grant(run, request->entry, request->writable ? WRITE : READ);
    grant(run, request->puzzle, READ);
    grant(run, request->support, READ);
    grant(run, request->scratch, WRITE);
    join_path(run->places.entry, run->config->workspace, request->entry);
    join_path(run->places.scratch, run->config->workspace, request->scratch);
}

/* In the program's process. Of /proc it gets its own folder only: the others would show it the
 * command lines of its rivals, and with them the puzzles. */
void landlock_restrict(const struct run *run)
{
    add_rule(run->ruleset, open_rule(run->config, "/proc/self", READ));
    MUST(syscall(RESTRICT_SELF, run->ruleset, 0), "apply the Landlock ruleset");
}
