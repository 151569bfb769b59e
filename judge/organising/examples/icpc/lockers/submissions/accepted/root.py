import math

# Only a square has an odd number of divisors.
print(math.isqrt(int(input())))
