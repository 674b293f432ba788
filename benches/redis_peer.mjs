// Prints rate-limiter-flexible's decisions per second: node redis_peer.mjs URL KEYS CONCURRENCY MS
import { Redis } from "ioredis";
import { RateLimiterRedis } from "rate-limiter-flexible";

const [url = "", ...numbers] = process.argv.slice(2);
const [keys = 1, concurrency = 1, milliseconds = 1000] = numbers.map(Number);
const storeClient = new Redis(url);
const limiter = new RateLimiterRedis({ storeClient, points: 1e9, duration: 3600 });

/** @param {number} span How many milliseconds to run for. */
async function decisionsPerSecond(span) {
  const started = performance.now();
  let decisions = 0;
  const caller = async () => {
    while (performance.now() - started < span) {
      await limiter.consume(`client-${(decisions++ * 7919) % keys}`);
    }
  };
  await Promise.all(Array.from({ length: concurrency }, caller));
  return (1000 * decisions) / (performance.now() - started);
}

// The first run warms the compiler up.
await decisionsPerSecond(milliseconds);
console.log(await decisionsPerSecond(milliseconds));
storeClient.disconnect();
