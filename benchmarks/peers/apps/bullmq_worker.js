// The echo on BullMQ.
import { Worker } from "bullmq";

new Worker("echo", async ({ data }) => ({ number: data.number, text: data.text }), {
  connection: { host: "127.0.0.1", port: Number(process.env.STORE_PORT) },
  concurrency: 50,
});
