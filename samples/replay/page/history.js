// The recorded frames, and each agent's events and reasons. ../src/frames.rs writes them.

/** A frame is stored as changes, so the tables are kept whole after every so many bytes. */
const CHECKPOINT_BYTES = 1 << 20;
const EMPTY_TABLES = Object.fromEntries(TABLES.map((name) => [name, []]));
/** Whom an observer's reasons list. */
const Scope = { EVERYONE: 0, IN_RANGE: 1, IN_VIEW: 2 };

function readTables(reader, earlier) {
  const [frame, standsAlone] = reader.section(2);
  const tables = Object.fromEntries(TABLES.map((name) => [name, reader.table(standsAlone ? [] : earlier[name])]));
  return { frame, tables };
}

function readReasons(reader) {
  const places = sums(reader.list());
  const scopes = reader.section(places.length);
  const lengths = reader.section(places.length);
  const [gaps, phrases, values] = [0, 1, 2].map(() => reader.section(sum(lengths, Number)));
  return { places, scopes, lengths, gaps, phrases, values };
}

class WorldHistory {
  static async open() {
    const [numbers, records] = await Promise.all([replay.world.numbers, replay.world.records].map(Reader.open));
    return new WorldHistory(sums(numbers.list()), records);
  }

  constructor(numbers, reader) {
    Object.assign(this, { numbers, reader });
    this.places = new Map(numbers.map((number, place) => [number, place]));
    this.records = [];
    this.hasCover = false;
    /** By place: the frame, kind and other agent of each in turn. */
    this.events = numbers.map(() => []);
    /** By place: the records that hold its reasons. */
    this.explained = numbers.map(() => []);
    let tables = EMPTY_TABLES;
    let checkpoint = -Infinity;
    while (!reader.isDone) {
      const record = { at: reader.at };
      ({ frame: record.frame, tables } = readTables(reader, tables));
      if (record.at >= checkpoint + CHECKPOINT_BYTES) {
        record.tables = tables;
        checkpoint = record.at;
      }
      this.hasCover ||= tables.cover.length > 0;
      this.readEvents(record.frame);
      record.reasonsAt = reader.at;
      const { places } = readReasons(reader);
      if (record.frame >= replay.first) places.forEach((place) => this.explained[place].push(record));
      this.records.push(record);
    }
    if (!this.records.length) this.records.push({ frame: replay.first, tables });
  }

  readEvents(frame) {
    const places = sums(this.reader.list());
    const [ages, kinds, others] = [0, 1, 2].map(() => this.reader.section(places.length));
    places.forEach((place, i) => this.events[place].push(frame - ages[i], kinds[i], others[i]));
  }

  /** The last recorded frame that is not after `frame`. */
  momentAt(frame) {
    const wanted = placeAt(this.records, frame);
    if (wanted === this.latestPlace) return this.latest;
    let place = wanted;
    while (!this.records[place].tables && place !== this.latestPlace) place--;
    let tables = this.records[place].tables ?? this.latest.tables;
    while (place < wanted) ({ tables } = readTables(this.reader.from(this.records[++place].at), tables));
    this.latestPlace = wanted;
    this.latest = new Moment(this.records[wanted].frame, tables, this.numbers, this.places);
    return this.latest;
  }

  /** Those up to `frame`, the latest first. `{}` in a text stands for the other agent. */
  eventsOf(agent, frame) {
    const stored = this.events[this.places.get(agent)] ?? [];
    const events = [];
    for (let at = stored.length - 3; at >= 0; at -= 3) {
      if (stored[at] > frame || stored[at] < replay.first) continue;
      events.push({ frame: stored[at], text: replay.world.event_kinds[stored[at + 1]], other: referenced(stored[at + 2]) });
    }
    return events;
  }

  /** Whether every frame from `first` to `last` is recorded. */
  isWhole(first, last) {
    const [from, to] = [first, last].map((frame) => placeAt(this.records, frame));
    return this.records[from].frame === first && to - from === last - first && this.records[to].frame === last;
  }

  /** The library's answers for one observer, by target, from the nearest frame that has any. */
  reasonsOf(agent, frame) {
    const place = this.places.get(agent);
    const record = nearestTo(this.explained[place] ?? [], frame);
    if (!record) return undefined;
    const { places, scopes, lengths, gaps, phrases, values } = readReasons(this.reader.from(record.reasonsAt));
    const turn = places.indexOf(place);
    const first = sum(lengths.slice(0, turn), Number);
    const answers = sums(gaps.slice(first, first + lengths[turn])).map((target, i) => {
      const phrase = replay.world.phrases[phrases[first + i]] ?? { text: "an answer that the page had no room for", decimals: 0 };
      const value = values[first + i] / 10 ** phrase.decimals;
      const text = phrase.text.replace("{}", value.toFixed(phrase.decimals)).replace(/faction (\d+)/g, (_, faction) => factionName(Number(faction)));
      return [target, { ...phrase, value, text }];
    });
    return { frame: record.frame, scope: scopes[turn], answers: new Map(answers) };
  }
}
