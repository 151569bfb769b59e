import math
from itertools import combinations

minutes, bells = map(int, input().split())
periods = list(map(int, input().split()))
ringing = 0
for size in range(1, bells + 1):
    together = sum(minutes // math.lcm(*some) for some in combinations(periods, size))
    ringing += together if size % 2 else -together
print(ringing)
