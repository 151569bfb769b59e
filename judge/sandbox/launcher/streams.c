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

/* Takes what the pipe holds now, keeping no more than `most` bytes in all. */
void stream_read(struct stream *stream)
{
    static char chunk[MB]; /* as large as a program without privileges can make a pipe */
    ssize_t got = read(stream->fd, chunk, sizeof chunk);
    if (got <= 0)
        return;
    stream->seen += got;
    stream->busy |= got >= PIPE_BYTES / 16;

    uint64_t room = stream->most - stream->kept, taken = (uint64_t)got < room ? (uint64_t)got : room;
    if (!taken)
        return;
    if (!(stream->data = realloc(stream->data, stream->kept + taken)))
        fault("hold the program's output");
    memcpy(stream->data + stream->kept, chunk, taken);
    stream->kept += taken;
}
