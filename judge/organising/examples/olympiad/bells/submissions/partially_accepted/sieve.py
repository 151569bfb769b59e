minutes = int(input().split()[0])
rings = [False] * (minutes + 1)
for period in map(int, input().split()):
    for minute in range(period, minutes + 1, period):
        rings[minute] = True
print(sum(rings))
