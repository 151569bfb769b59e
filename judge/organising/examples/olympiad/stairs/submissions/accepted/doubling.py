MODULUS = 1_000_000_007

# Two neighbouring Fibonacci numbers, whose index is built up a bit at a time.
low, high = 0, 1
for bit in f"{int(input()):b}":
    low, high = low * (2 * high - low) % MODULUS, (low * low + high * high) % MODULUS
    if bit == "1":
        low, high = high, (low + high) % MODULUS
print(high)
