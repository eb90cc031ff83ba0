-- Each TU's time by phase, in ms.
SELECT source,
	sum(c.total_us * (name = 'parse')) / 1000 AS parse,
	sum(c.total_us * (name = 'instantiate')) / 1000 AS instantiate,
	sum(c.total_us * (name = 'optimize')) / 1000 AS optimize,
	sum(c.total_us * (name = 'codegen')) / 1000 AS codegen
FROM units u JOIN costs c ON c.unit_id = u.id AND c.kind = 'phase'
WHERE u.build_id = :build
GROUP BY u.id ORDER BY u.wall_us DESC LIMIT 20
