// The page of one run.
const report = data.report;
const total = report.total;
const hardware = report.hardware;
// Each layer, or else its steps.
const stages = report.layers.flatMap(
    layer => layer.steps?.map(step => ({...step, name: `${layer.name}/${step.name}`})) ?? [layer]);
const working = stages.filter(stage => stage.cycles > 0);

function drawAnswer() {
  add(main, 'h1', `${report.workload} on ${report.config}`);
  const [part, energy] = largest(total.energy_breakdown_pj);
  const slowest = stages.reduce((a, b) => b.cycles > a.cycles ? b : a);
  add(main, 'p',
      `${number(total.macs)} MACs take ${number(total.cycles)} cycles on ${
          number(hardware.mac_units)} units. The limit is: ${total.limit}. ` +
          `The slowest layer is ${slowest.name}, and ${words(part)} takes ${
              percent(energy / total.energy_pj || 0)} of the energy.`,
      'answer');
  if (total.conflict_cycles > 0)
    add(main, 'p',
        `Conflicts in the SRAM macros take ${
            percent(total.conflict_cycles / total.cycles)} of the cycles.`);
  drawNotes(report.notes);
  if (report.mismatch) {
    const {layer, element, expected, got} = report.mismatch;
    add(main, 'p',
        `The check failed in ${layer} at [${element}]: expected ${expected}, got ${got}.`,
        'failed');
  }
  if (report.wrong_command) {
    const {layer, command, buffer, address, expected, got} = report.wrong_command;
    add(main, 'p',
        `The RTL's first wrong command is ${command} in ${layer}, at byte ${address} of the ` +
            `${buffer} buffer: expected ${expected}, got ${got}.`,
        'failed');
  }
  drawVerdicts(report.check, data.verdicts);
  const rates =
      [['tokens_per_second', 'tokens a second'], ['frames_per_second', 'frames a second']];
  cards([
    [
      scaled(total.seconds, 's'),
      `at ${report.resolved_config.clock_mhz} MHz and ${number(hardware.supply_volts)} V`
    ],
    ...rates.filter(([key]) => key in total).map(([key, label]) => [number(total[key]), label]),
    [percent(total.utilization), 'utilisation'],
    [scaled(total.energy_pj / 1e12, 'J'), `estimate; ${number(total.tops_per_watt)} TOPS/W`],
    [`${number(hardware.area_mm2)} mm\u00b2`, `estimate; ${report.resolved_config.technology}`],
    [`${hardware.max_clock_mhz} MHz`, 'estimate; the fastest clock at the nominal supply'],
    [report.check, 'hardware against packsim\'s golden model'],
    [report.values, 'values'],
  ]);
}

function drawWhatIf() {
  if (!report.what_if) return;
  const change = (key, before) => doubling => before > 0 ? doubling[key] / before - 1 : 0;
  const signed = share => (share > 0 ? '+' : '') + percent(share);
  table(
      section(
          main, 'What if',
          'Each row is another simulation, with one resource doubled. Energy and area are estimates.'),
      [
        ['key', doubling => doubling.key],
        ['value', doubling => JSON.stringify(doubling.value)],
        ['cycles', doubling => doubling.cycles],
        ['time', change('cycles', total.cycles), signed],
        ['energy', change('energy_pj', total.energy_pj), signed],
        ['area', change('area_mm2', hardware.area_mm2), signed],
      ],
      report.what_if);
}

function drawRoofline(parent) {
  const points =
      working.map(stage => ({stage, bytes: stage.dram.read_bytes + stage.dram.write_bytes}))
          .filter(({stage, bytes}) => stage.macs > 0 && bytes > 0)
          .map(
              ({stage, bytes}) =>
                  ({x: stage.macs / bytes, y: stage.macs / stage.cycles, name: stage.name}));
  const bandwidth = data.dram_bytes_per_cycle ?? Infinity;
  const ridge = hardware.mac_units / bandwidth || 1;
  const xs = [ridge, ...points.map(point => point.x)];
  const roof = [Math.min(...xs) / 2, ridge, Math.max(...xs) * 2].map(
      x => ({x, y: Math.min(hardware.mac_units, x * bandwidth), name: 'roof'}));
  const logarithmic = {
    type: 'logarithmic',
    ticks: {callback: value => /^[0.]*[13]0*$/.test(value) ? number(value) : null}
  };
  chart(section(parent, 'Roofline', 'Each layer with products. Winograd can pass the roof.'), 280, {
    type: 'scatter',
    data: {
      datasets: [
        {data: points, backgroundColor: colour(0), pointRadius: 4},
        {data: roof, showLine: true, borderColor: colour(6), pointRadius: 0}
      ]
    },
    options: {
      scales:
          {x: axis('MACs for a byte of DRAM', logarithmic), y: axis('MACs a cycle', logarithmic)},
      plugins: {legend: {display: false}, tooltip: {callbacks: {label: item => item.raw.name}}},
    },
  });
}

function drawParts(parent, title, parts, unit, factor) {
  const sorted = Object.entries(parts).filter(([, value]) => value > 0).sort((a, b) => b[1] - a[1]);
  chart(section(parent, title, 'An estimate.'), 280, {
    type: 'bar',
    data: {
      labels: sorted.map(([part]) => words(part)),
      datasets: [{data: sorted.map(([, value]) => value * factor), backgroundColor: colour(0)}]
    },
    options: {
      indexAxis: 'y',
      scales: {x: axis(unit), y: {grid: {display: false}}},
      plugins: {legend: {display: false}}
    },
  });
}

function drawTimeline() {
  const shown = stages.map((stage, i) => ({stage, spans: data.spans[i]}))
                    .filter(({spans}) => spans.length > 0);
  if (shown.length === 0) return;
  const parent = section(
      main, 'Timeline',
      'The first engine, from the start of a layer. With double buffering one bank loads while the other is multiplied. --trace has the whole run.');
  const busiest =
      shown.reduce((best, {stage}, i) => stage.macs > shown[best].stage.macs ? i : best, 0);
  const layer = choice(parent, 'Layer', shown.map(({stage}) => stage.name), busiest, draw);
  const lengths = [120, 40, 400, Infinity];
  const length = choice(
      parent, 'Spans', lengths.map(n => n < Infinity ? `the first ${n}` : 'all that were kept'), 0,
      draw);
  const timeline = chart(parent, 340, {
    type: 'bar',
    data: {labels: data.tracks},
    options: {
      indexAxis: 'y',
      scales: {
        x: axis('cycle', {beginAtZero: false}),
        y: {stacked: true, grid: {display: false}, ticks: {autoSkip: false}}
      }
    },
  });
  function draw() {
    const spans = shown[layer.selectedIndex].spans.slice(0, lengths[length.selectedIndex]);
    timeline.data.datasets = data.activities.map(
        (label, i) => ({
          label,
          grouped: false,
          minBarLength: 2,
          backgroundColor: colour([0, 5, 3, 1, 4][i]),
          data: spans.filter(span => span[1] === i)
                    .map(([track, , from, to]) => ({y: data.tracks[track], x: [from, to]})),
        }));
    timeline.update();
  }
  draw();
}

function drawBatch({layer, lengths}) {
  const longest = lengths.reduce((a, b) => Math.max(a, b));
  const sorted = [...lengths].sort((a, b) => b - a);
  const figures = report.layers.find(other => other.name === layer);
  const parent = section(
      main, `Lengths of ${layer}`,
      `Padding all ${number(lengths.length)} to ${number(longest)} tokens takes ${
          number(
              figures.padded_macs /
              figures.macs)} times the MACs. Absent tokens and masked pairs add ${
          number(100 * figures.token_padding_macs / figures.macs)}% in this run.`);
  stackedBars(
      parent, 240, sorted.map((_, i) => i + 1),
      sorted.map(length => ({tokens: length, padding_to_the_longest: longest - length})), 'tokens');
}

function drawSaturation() {
  const measured = report.layers.filter(layer => 'saturated' in layer);
  if (measured.length === 0) return;
  table(
      section(
          main, 'Saturation',
          'The share of results at either end of their type, the zero point aside.'),
      [['layer', layer => layer.name], ['saturated', layer => layer.saturated, percent]],
      measured.sort((a, b) => b.saturated - a.saturated));
}

drawAnswer();
drawWhatIf();
if (working.length > 0)
  stackedBars(
      section(main, 'Cycles by cause'), 340, working.map(stage => stage.name),
      working.map(stage => stage.breakdown), 'cycles');
const row = add(main, 'div', '', 'row');
drawRoofline(row);
drawParts(row, 'Energy by part', total.energy_breakdown_pj, '\u00b5J', 1e-6);
drawParts(row, 'Area by part', hardware.area_breakdown_mm2, 'mm\u00b2', 1);
drawTimeline();
data.batches.forEach(drawBatch);
drawSaturation();
table(
    section(main, 'Layers'),
    [
      ['layer', s => s.name],
      ['op', s => s.op],
      ['output', s => s.output.shape.join('\u00d7')],
      ['MACs', s => s.macs],
      ['cycles', s => s.cycles],
      ['utilisation', s => s.utilization, percent],
      ['DRAM bytes', s => s.dram.read_bytes + s.dram.write_bytes],
      ['energy, \u00b5J', s => s.energy_pj / 1e6],
      [
        'limit',
        s => s.host                                ? '(host)' :
            s.fused || (s.chain && s.cycles === 0) ? '(fused)' :
                                                     s.limit
      ],
    ],
    stages);
add(section(main, 'Config'), 'pre',
    Object.entries(report.resolved_config)
        .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
        .join('\n'));
