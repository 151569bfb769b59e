/* Who programs run as. Root owns the host's files and is exempt from RLIMIT_NPROC, so a launcher
 * started as root becomes someone else. Init is then the same user as the program, which lets it
 * look into the program's /proc folder without CAP_SYS_PTRACE. */
#include "launcher.h"

#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>

void identity_become(const struct config *config)
{
    if (config->user >= 0) {
        /* Keeps our capabilities through the change of user, and in access(2). A host that
         * withholds CAP_SETPCAP refuses; then none is kept, which is safe. */
        prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP | SECBIT_NOROOT);
        MUST(setgroups(0, NULL), "leave root's groups");
        MUST(setresgid(config->user, config->user, config->user), "join group %d", config->user);
        MUST(setresuid(config->user, config->user, config->user), "become user %d", config->user);
    }
    /* Under Landlock that capability reaches a toolchain in root's home, and nothing ungranted. */
    if (!config->namespaces)
        identity_drop_capabilities(config->user >= 0);
    MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
}

void identity_drop_capabilities(bool keep_read_search)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[2], kept[2] = {{0}};
    if (keep_read_search) {
        MUST(syscall(SYS_capget, &header, held), "read capabilities");
        kept[0].permitted = kept[0].effective = kept[0].inheritable =
            held[0].permitted & CAP_TO_MASK(CAP_DAC_READ_SEARCH);
    }
    MUST(syscall(SYS_capset, &header, kept), "drop capabilities");
    if (kept[0].permitted)
        MUST(prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_READ_SEARCH, 0, 0),
             "keep the right to search folders");
}
