# No memory holds the table for the last group.
steps = int(input())
ways = [1] * (steps + 1)
for step in range(2, steps + 1):
    ways[step] = (ways[step - 1] + ways[step - 2]) % 1_000_000_007
print(ways[steps])
