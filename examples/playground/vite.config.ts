import { defineConfig } from "vite";

// The code for workbooks is a chunk that the worker loads on first need, which takes a module worker.
export default defineConfig({ worker: { format: "es" } });
