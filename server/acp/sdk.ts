// A bundle of its own, loaded with the first hosted agent, so that the host's start does not pay for it.
export { client, PROTOCOL_VERSION } from "@agentclientprotocol/sdk/unstable";
export { default as spawn } from "cross-spawn";
