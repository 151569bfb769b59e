/* The program's standard output and standard error. */
#include "launcher.h"

enum { PIPE_BYTES = 64 * 1024 };

/* Init holds the writing end too, so the pipe never reports its end. The run's end is all we use. */
void stream_open(struct stream *stream, int number)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0 || dup2(ends[1], number) < 0 ||
        fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0)
        fault("make a pipe");
    close(ends[1]);
    *stream = (struct stream){.fd = ends[0]};
}

/* Returns whether there may be more. */
static bool read_chunk(struct stream *stream)
{
    static char chunk[PIPE_BYTES];
    ssize_t got = read(stream->fd, chunk, sizeof chunk);
    if (got <= 0)
        return false;
    stream->seen += got;
    stream->busy |= got >= PIPE_BYTES / 16;

    uint64_t room = stream->most - stream->kept, taken = (uint64_t)got < room ? (uint64_t)got : room;
    if (taken) {
        if (!(stream->data = realloc(stream->data, stream->kept + taken)))
            fault("hold the program's output");
        memcpy(stream->data + stream->kept, chunk, taken);
        stream->kept += taken;
    }
    return got == sizeof chunk;
}

/* Takes what the pipe holds now, keeping no more than `most` bytes in all. A program without
 * privileges can make a pipe as large as 1 MB. */
void stream_read(struct stream *stream)
{
    for (int chunks = MB / PIPE_BYTES; chunks && read_chunk(stream); chunks--)
        continue;
}
