import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Redis } from "ioredis";
import { onTestFinished } from "vitest";
import { scratchFolder, start } from "./processes.ts";

export const PASSWORD = "hunter2";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a Redis server on loopback for the length of the test. */
export async function startRedis(appendonly = "no") {
  const settings = {
    bind: "127.0.0.1",
    port: await freePort(),
    dir: scratchFolder(),
    save: "",
    appendonly,
    requirepass: PASSWORD,
  };
  const command = [
    "redis-server",
    ...Object.entries(settings).flatMap(([key, value]) => [`--${key}`, `${value}`]),
  ];
  let server = null;
  const boot = () => {
    server = start(command);
    return server.until((line) => line.includes("Ready to accept"));
  };
  await boot();
  const url = `redis://:${PASSWORD}@127.0.0.1:${settings.port}`;
  const client = new Redis(url, { maxRetriesPerRequest: null }).on("error", () => {});
  onTestFinished(() => client.disconnect());
  return { url, port: settings.port, client, boot, kill: () => server.kill() };
}

/** Puts `listener` on loopback in front of a server. `isCut` sees each chunk from a client, and may hang up. */
export async function relay(listener, event, port, isCut = () => false) {
  const sockets = [];
  listener.on(event, (socket) => {
    const upstream = connect(port, "127.0.0.1");
    const hangUp = () => [socket, upstream].map((end) => end.destroy());
    for (const end of [socket, upstream]) sockets.push(end.on("error", hangUp).on("close", hangUp));
    socket.on("data", (chunk) => {
      if (!isCut(chunk)) return upstream.write(chunk);
      // The server gets half, and the client the replies to that.
      upstream.end(chunk.subarray(0, chunk.length / 2));
      socket.pause();
    });
    upstream.pipe(socket);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    listener.close();
  });
  return listener.address().port;
}
