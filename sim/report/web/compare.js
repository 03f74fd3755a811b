// The page of a comparison.
const runs = data.runs.map((run, i) => ({...run, label: data.configs[i]}));
const best = of => runs.reduce((a, b) => of(b) < of(a) ? b : a).label;

add(main, 'h1', `${data.workload}: ${data.configs.join(', ')}`);
add(main, 'p',
    `${best(r => r.total.seconds)} is the fastest. By the estimates, ${
        best(r => r.total.energy_pj)} takes the least energy, and ${
        best(r => r.hardware.area_mm2)} is the smallest.`,
    'answer');
drawNotes(data.notes);
drawVerdicts(runs.find(run => run.check === 'failed')?.check ?? runs[0].check, data.verdicts);
table(
    section(main, 'Totals'),
    [
      ['config', r => r.label],
      ['MAC units', r => r.hardware.mac_units],
      ['cycles', r => r.total.cycles],
      ['ratio', r => data.total.on[r.label].ratio],
      ['time', r => r.total.seconds, s => scaled(s, 's')],
      ['utilisation', r => r.total.utilization, percent],
      ['energy', r => r.total.energy_pj, pj => scaled(pj / 1e12, 'J')],
      ['area, mm\u00b2', r => r.hardware.area_mm2],
      ['clock, MHz', r => r.resolved_config.clock_mhz],
      ['max clock, MHz', r => r.hardware.max_clock_mhz],
      ['limit', r => r.total.limit],
      ['check', r => r.check],
    ],
    runs);

const row = add(main, 'div', '', 'row');
function drawParts(title, unit, partsOf) {
  stackedBars(section(row, title), 340, data.configs, runs.map(partsOf), unit);
}
function microjoules(run) {
  const parts = Object.entries(run.total.energy_breakdown_pj);
  return Object.fromEntries(parts.map(([part, pj]) => [part, pj / 1e6]));
}
drawParts('Cycles by cause', 'cycles', run => run.total.breakdown);
drawParts('Energy by part (estimate)', '\u00b5J', microjoules);
drawParts('Area by part (estimate)', 'mm\u00b2', run => run.hardware.area_breakdown_mm2);
chart(section(main, 'Cycles by layer'), 340, {
  type: 'bar',
  data: {
    labels: data.layers.map(layer => layer.name),
    datasets: data.configs.map((label, i) => ({
                                 label,
                                 backgroundColor: colour(i),
                                 data: data.layers.map(layer => layer.on[label].cycles)
                               }))
  },
  options: {scales: {x: {grid: {display: false}}, y: axis('cycles')}},
});
table(
    section(main, 'Where they differ most'),
    [
      ['layer', d => d.layer],
      ['slower', d => d.slower],
      ['than', d => d.faster],
      ['by cycles', d => d.cycles],
      ['causes', d => d.causes.map(c => `${c.cause}: +${number(c.cycles)}`).join('; ')],
    ],
    data.differences);
table(
    section(main, 'Layers'),
    [
      ['layer', layer => layer.name],
      ['op', layer => layer.host ? '(host)' : layer.op],
      ...data.configs.flatMap(
          label => [
              [label, layer => layer.on[label].cycles], ['ratio', layer => layer.on[label].ratio]]),
    ],
    data.layers);
