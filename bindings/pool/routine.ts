export const MAX_WORKERS = 1024;

/** A function that threads know by its name. Many tasks share its data, which each thread is sent once. */
export interface Routine<Data, Task, Result> {
  name: string;
  perform(data: Data, task: Task): Result;
}
