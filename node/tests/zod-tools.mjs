// Prints the schemas that the installed zod writes, each with arguments that it takes, for tests/oracles.
import { z } from "zod";

const zone = z.enum(["front", "rear"]);
const drive = z.object({ kind: z.literal("drive"), speed: z.number().positive().max(130) });
const walk = z.strictObject({ kind: z.literal("walk"), stairs: z.boolean().default(false) });
const folder = z.object({
  name: z.string().min(1),
  get children() {
    return z.array(folder).optional();
  },
});
const tree = { name: "a", children: [{ name: "b", children: [{ name: "c" }] }] };

const types = {
  bounded: [z.int().min(0).lt(6), 5],
  step: [z.number().min(16).max(28).multipleOf(0.5), 21.5],
  safe: [z.int(), Number.MAX_SAFE_INTEGER],
  single: [z.float32(), 1.5],
  double: [z.float64(), 1e300],
  text: [z.string().min(2).max(4), "Köln"],
  code: [z.string().regex(/^[A-Z]{2}\d{3}$/), "LH123"],
  password: [z.string().regex(/^(?=.*\d)(?=.*[a-z]).{4,}$/), "abc1"],
  affixes: [z.string().startsWith("a.").includes("-").endsWith("z"), "a.b-z"],
  lowercase: [z.string().lowercase(), "ab"],
  template: [z.templateLiteral([z.int(), z.enum(["px", "em"])]), "12px"],
  email: [z.email(), "ann.lee@example.com"],
  html_email: [z.email({ pattern: z.regexes.html5Email }), "ann@example.com"],
  uuid: [z.uuid(), "123e4567-e89b-42d3-a456-426614174000"],
  guid: [z.guid(), "123e4567-e89b-02d3-0456-426614174000"],
  url: [z.url(), "https://example.com/a"],
  hostname: [z.hostname(), "a-b.example.com"],
  emoji: [z.emoji(), "😀"],
  nanoid: [z.nanoid(), "V1StGXR8_Z5jdHi6B-myT"],
  cuid2: [z.cuid2(), "tz4a98xxat96iws9zmbrgj3a"],
  ulid: [z.ulid(), "01ARZ3NDEKTSV4RRFFQ69G5FAV"],
  ipv4: [z.ipv4(), "192.0.2.1"],
  ipv6: [z.ipv6(), "2001:db8::1"],
  cidrv4: [z.cidrv4(), "192.0.2.0/24"],
  cidrv6: [z.cidrv6(), "2001:db8::/32"],
  mac: [z.mac(), "00:00:5e:00:53:01"],
  base64: [z.base64(), "YWI="],
  base64url: [z.base64url(), "YWJj"],
  hex: [z.hex(), "c0ffee"],
  hash: [z.hash("md5"), "d41d8cd98f00b204e9800998ecf8427e"],
  phone: [z.e164(), "+14155550100"],
  date: [z.iso.date(), "2024-02-29"],
  time: [z.iso.time(), "10:15:30"],
  moment: [z.iso.datetime({ offset: true }), "2027-01-02T10:00:00+01:00"],
  span: [z.iso.duration(), "P1DT2H"],
  nullable: [zone.nullable(), "rear"],
  nullish: [z.int().nullish(), 1],
  literals: [z.literal(["a", 1, true, null]), 1],
  union: [z.union([z.int(), z.string(), z.array(z.boolean())]), [true]],
  tagged: [z.array(z.discriminatedUnion("kind", [drive, walk])), [{ kind: "drive", speed: 130 }]],
  exclusive: [z.xor([z.int(), z.number().min(2)]), 1],
  both: [z.intersection(z.looseObject({ a: z.int() }), z.looseObject({ b: zone })), { a: 1, b: "rear" }],
  list: [z.array(z.int()).min(1).max(3), [1, 2, 3]],
  pair: [z.tuple([z.int(), z.string()]), [1, "a"]],
  rest: [z.tuple([zone], z.int()), ["rear", 1, 2]],
  map: [z.record(z.string().min(2), z.number()), { ab: 1.5 }],
  by_zone: [z.record(zone, z.int()), { front: 1, rear: 2 }],
  some_zones: [z.partialRecord(zone, z.int()), { front: 1 }],
  catchall: [z.object({ a: zone, b: z.never().optional() }).catchall(z.int()), { a: "rear", c: 1 }],
  anything: [z.json(), { a: [1, null] }],
  tree: [folder, tree],
  shared: [z.tuple([drive.meta({ id: "leg" }), zone, zone]), [{ kind: "drive", speed: 1 }, "rear", "rear"]],
};

const tools = Object.entries(types).map(([name, [value, example]]) => [name, z.object({ value }), { value: example }]);
tools.push(["root_tree", folder, tree]);
tools.push(["root_union", z.discriminatedUnion("kind", [drive, walk]), { kind: "walk", stairs: true }]);

// The AI SDK and MCP servers ask for draft 7 and the input's side.
const ways = [{ reused: "ref" }, { target: "draft-7", io: "input" }];
const written = tools.flatMap(([name, schema, example]) => {
  schema.parse(example);
  return ways.map((way) => ({ name, parameters: z.toJSONSchema(schema, way), example }));
});
console.log(JSON.stringify(written));
