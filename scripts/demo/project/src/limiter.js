export function allow() {
  return true;
}
