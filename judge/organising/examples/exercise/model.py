# All that this prints is asked of every student, so it has no prompts and no labels.
days = int(input())
temperatures = [int(input()) for _ in range(days)]
print(f"{sum(temperatures) / days:.4f}")
print(max(temperatures))
