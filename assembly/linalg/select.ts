import { Doubles } from "./arrays";

/** A fixed sequence that looks random. Ties and orderly data meet no pattern in it, and every run is the same. */
export function scramble(seed: i32): f64 {
  let bits = u32(seed + 1) * 0x9e3779b1;
  bits = (bits ^ (bits >> 15)) * 0x85ebca6b;
  return f64(bits ^ (bits >> 13)) / 4294967296.0;
}

/** The value that sorting would put at `rank`, in time linear in n (Hoare, 1961). Reorders the values. */
export function selectRank(values: Doubles, n: i32, rank: i32): f64 {
  for (let left = 0, right = n - 1; left < right; ) {
    const pivot = values[left + i32(scramble(left + right) * f64(right - left))];
    let i = left;
    let j = right;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const value = values[i];
      values[i++] = values[j];
      values[j--] = value;
    }
    if (j < rank) left = i;
    if (rank < i) right = j;
  }
  return values[rank];
}
