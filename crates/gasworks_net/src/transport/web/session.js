// A WebTransport session that can be polled, since a game's frame cannot wait for a promise.

// The datagrams that may wait for a frame, in each direction.
const QUEUE_LENGTH = 512;

export class Session {
  #transport;
  #writer;
  #inbox = [];
  #hasEnded = false;

  // `hashes` holds SHA-256 hashes, one after the other.
  constructor(url, hashes) {
    if (typeof WebTransport === "undefined") {
      throw new Error("this browser has no WebTransport, or the page did not come over HTTPS");
    }
    const serverCertificateHashes = [];
    for (let at = 0; at < hashes.length; at += 32) {
      serverCertificateHashes.push({ algorithm: "sha-256", value: hashes.slice(at, at + 32) });
    }
    this.#transport = new WebTransport(url, { serverCertificateHashes });
    // `#read` hears of the same failure.
    this.#transport.closed.catch(() => {});
    this.#read()
      .catch((error) => console.debug("WebTransport:", error))
      .finally(() => (this.#hasEnded = true));
  }

  async #read() {
    await this.#transport.ready;
    const datagrams = this.#transport.datagrams;
    // By default only one may wait while a frame runs. The standard has renamed all three of these.
    datagrams.incomingHighWaterMark = datagrams.incomingMaxBufferedDatagrams = QUEUE_LENGTH;
    datagrams.outgoingHighWaterMark = datagrams.outgoingMaxBufferedDatagrams = QUEUE_LENGTH;
    this.#writer = (datagrams.writable ?? datagrams.createWritable()).getWriter();
    const reader = datagrams.readable.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      // A hidden tab runs no frames. The newest are kept, since the last may say why the server left.
      if (this.#inbox.push(next.value) > QUEUE_LENGTH) {
        this.#inbox.shift();
      }
    }
  }

  hasOpened() {
    return this.#writer !== undefined;
  }

  hasEnded() {
    return this.#hasEnded;
  }

  room() {
    return this.#transport.datagrams.maxDatagramSize;
  }

  receive() {
    return this.#inbox.shift();
  }

  // `bytes` is a view of the game's memory, so it is copied.
  send(bytes) {
    this.#writer?.write(bytes.slice()).catch(() => {});
  }

  closeAfter(milliseconds) {
    setTimeout(() => this.#transport.close(), milliseconds);
  }
}
