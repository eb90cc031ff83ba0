// Usage: node speedscope.js FILE
// Opens FILE with speedscope's own importer, and prints its total weight and frame names as JSON.
// The package ships only its browser bundle, so that is run here against a page that accepts anything.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const release = path.join(__dirname, '../../build/node/node_modules/speedscope/dist/release');
const bundleName = fs.readdirSync(release).find((name) => /^speedscope-.*\.js$/.test(name));
const bundle = fs.readFileSync(path.join(release, bundleName), 'utf8');
const importer = /async function (\w+)\(\w+,\w+\)\{return\(await \w+\)\.importProfileGroupFromText/.exec(bundle)[1];
const withoutInterface = bundle.slice(0, bundle.lastIndexOf('console.log(`speedscope v'));

const anything = new Proxy(function () {}, {
  get: (_, key) => (key === Symbol.toPrimitive ? () => '' : key === 'then' ? undefined : anything),
  apply: () => anything,
  construct: () => anything,
});
const warnings = [];
const page = {
  console: { log() {}, warn: (...words) => warnings.push(words.join(' ')) },
  TextDecoder, TextEncoder, URL, setTimeout,
  self: anything, window: anything, document: anything, navigator: anything, location: anything, matchMedia: anything,
};
vm.runInNewContext(`${withoutInterface}globalThis.open = ${importer};})();`, page);

page.open(process.argv[2], fs.readFileSync(process.argv[2], 'utf8')).then((group) => {
  const frames = new Set();
  let weight = 0;
  for (const profile of group.profiles) {
    weight += profile.getTotalNonIdleWeight();
    profile.forEachFrame((frame) => frames.add(frame.name));
  }
  console.log(JSON.stringify({ weight, warnings, frames: [...frames] }));
});
