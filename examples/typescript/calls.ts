// Deadlines, retries, tokens and error reasons. All but `process.env` also works in a browser.

import { Code, ConnectError, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";

const ATTEMPTS = 4;
const token = process.env.WINDFALL_TOKEN;

const identify: Interceptor = (next) => (request) => {
  request.header.set("windfall-origin", "typescript-example"); // a token's subject takes its place
  if (token) request.header.set("authorization", `Bearer ${token}`);
  return next(request);
};

// The request keeps its id, so a write that lost its reply acts once.
const retry: Interceptor = (next) => async (request) => {
  for (let attempt = 1; ; attempt++) {
    try {
      return await next(request);
    } catch (error) {
      if (request.stream || attempt === ATTEMPTS || ConnectError.from(error).code !== Code.Unavailable) throw error;
      await new Promise((resume) => setTimeout(resume, Math.random() * 100 * 2 ** attempt));
    }
  }
};

export const transport = createConnectTransport({
  baseUrl: process.env.WINDFALL_URL ?? "http://127.0.0.1:50080",
  useBinaryFormat: process.argv.includes("--binary"),
  useHttpGet: true, // for the methods that have no side effects
  defaultTimeoutMs: 30_000,
  interceptors: [identify, retry],
});

type ErrorInfo = { reason: string; metadata: Record<string, string> };

// The gateway repeats each detail as JSON, so reading one needs no generated code.
export function errorInfo(error: unknown): ErrorInfo | undefined {
  for (const detail of ConnectError.from(error).details) {
    if ("type" in detail && detail.type === "google.rpc.ErrorInfo") return detail.debug as ErrorInfo;
  }
}
