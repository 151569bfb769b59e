# Packs until the knapsack is full, and notices one item too late.
awk 'NR == 1 { room = $2; next } room >= 0 { print NR - 1; room -= $1 }'
