/** Reads the URL of a queue. It may hold a password, so no message repeats it. */
import { isIP } from "node:net";
import type { RedisOptions } from "ioredis";
import { CrossfolioError } from "../../data/errors.ts";

export interface Server {
  /** For messages: the URL without its user, password and database. */
  address: string;
  options: Pick<RedisOptions, "host" | "port" | "db" | "username" | "password" | "tls">;
}

const DEFAULT_PORT = 6379;

function invalidUrl(remedy: string): CrossfolioError {
  const form = "redis://[[user]:password@]host[:port][/database], or rediss:// for TLS";
  return new CrossfolioError("option", `the queue must be a URL such as ${form}; ${remedy}`);
}

function decoded(credential: string): string {
  try {
    return decodeURIComponent(credential);
  } catch {
    throw invalidUrl("write a % in the user or password as %25");
  }
}

/** ioredis never sees the URL: it would read some spellings of `rediss:` as plain text, and any query as options. */
export function serverOf(url: string): Server {
  const parts = URL.canParse(url) ? new URL(url) : undefined;
  if (!parts?.hostname || !/^rediss?:$/.test(parts.protocol)) throw invalidUrl("percent-encode the password");
  if (parts.search || parts.hash)
    throw invalidUrl("it takes no ? or #, so percent-encode any in the password");
  if (!/^\/?\d{0,9}$/.test(parts.pathname))
    throw invalidUrl("the database is a number, and a / in the password is written %2F");
  if (parts.port === "0") throw invalidUrl("the port cannot be 0");
  const host = parts.hostname.replace(/^\[|\]$/g, "");
  // A shared endpoint picks its certificate by this name (SNI), which may not be an IP address.
  const tls = isIP(host) ? {} : { servername: host };
  return {
    address: `${parts.protocol}//${parts.host}`,
    options: {
      host,
      port: Number(parts.port || DEFAULT_PORT),
      db: Number(parts.pathname.slice(1)),
      username: decoded(parts.username),
      password: decoded(parts.password),
      tls: parts.protocol === "rediss:" ? tls : undefined,
    },
  };
}
