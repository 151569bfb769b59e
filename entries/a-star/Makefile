CFLAGS = -O2 -Wall -Wextra

a.out: search.o graph.o
	$(CC) $(LDFLAGS) -o $@ search.o graph.o

search.o graph.o: graph.h
