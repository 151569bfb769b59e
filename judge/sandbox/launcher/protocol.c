/* Requests and replies. Both are a header of 64-bit numbers, followed by bytes. */
#include "launcher.h"

#include <sys/socket.h>

static bool receive(int control, void *data, size_t size)
{
    for (char *at = data; size;) {
        ssize_t got = read(control, at, size);
        if (got <= 0)
            return false;
        at += got, size -= got;
    }
    return true;
}

/* Only a process outside can write our id maps or move us into a cgroup. */
void wait_for_judge(int control)
{
    char byte = 0;
    if (send(control, &byte, 1, MSG_NOSIGNAL) != 1 || !receive(control, &byte, 1))
        _exit(0);
}

static char *next_string(char **at)
{
    char *string = *at;
    *at += strlen(string) + 1;
    return string;
}

static char **next_list(char **at, size_t count)
{
    char **list = calloc(count + 1, sizeof *list);
    if (!list)
        fault("hold a request");
    for (size_t i = 0; i < count; i++)
        list[i] = next_string(at);
    return list;
}

/* Any descriptors come with a request's first byte. */
static bool receive_header(int control, void *header, size_t size, int pipes[2])
{
    union {
        struct cmsghdr aligned;
        char bytes[CMSG_SPACE(2 * sizeof *pipes)];
    } room;
    struct iovec part = {header, size};
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &room, .msg_controllen = sizeof room};
    ssize_t got = recvmsg(control, &message, MSG_CMSG_CLOEXEC);
    if (got <= 0)
        return false;
    if (message.msg_flags & MSG_CTRUNC) {
        errno = EMFILE;
        fault("take the program's pipes");
    }
    pipes[0] = pipes[1] = -1;
    struct cmsghdr *attached = CMSG_FIRSTHDR(&message);
    if (attached)
        memcpy(pipes, CMSG_DATA(attached), 2 * sizeof *pipes);
    return receive(control, (char *)header + got, size - got);
}

/* False once the judge has gone. */
bool read_request(int control, struct request *request)
{
    struct {
        struct limits limits;
        uint64_t writable, has_work, arguments, variables, work_words, text_bytes;
    } header;
    if (!receive_header(control, &header, sizeof header, request->pipes))
        return false;
    char *text = malloc(header.text_bytes);
    if (!text)
        fault("hold a request");
    if (!receive(control, text, header.text_bytes))
        return false;
    request->text = text;
    request->limits = header.limits;
    request->writable = header.writable;
    request->entry = next_string(&text);
    request->puzzle = next_string(&text);
    request->support = next_string(&text);
    request->scratch = next_string(&text);
    request->input = next_string(&text);
    request->argv = next_list(&text, header.arguments);
    request->env = next_list(&text, header.variables);
    request->work = header.has_work ? next_list(&text, header.work_words) : NULL;
    return true;
}

void free_request(struct request *request)
{
    free(request->text);
    free(request->argv);
    free(request->env);
    free(request->work);
}

void send_reply(const struct run *run)
{
    struct {
        struct facts facts;
        uint64_t out_bytes, err_bytes;
    } header = {run->facts, run->out.kept, run->err.kept};
    struct iovec parts[] = {
        {&header, sizeof header},
        {run->out.data, run->out.kept},
        {run->err.data, run->err.kept},
    };
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT(parts)};
    /* With no signal handler to interrupt it, this sends all unless the judge has gone. */
    if (sendmsg(run->control, &message, MSG_NOSIGNAL) !=
        (ssize_t)(sizeof header + run->out.kept + run->err.kept))
        _exit(1);
}
