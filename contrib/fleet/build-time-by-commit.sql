-- Wall and CPU time by commit, the newest first.
SELECT git_commit, count() AS builds, round(avg(wall_us) / 1e6, 1) AS wall_s, round(avg(cpu_us) / 1e6, 1) AS cpu_s,
	toDateTime(intDiv(assumeNotNull(min(start_us)), 1000000)) AS first_built
FROM (SELECT id AS build_id, git_commit, start_us, wall_us FROM btprof.builds WHERE git_commit IS NOT NULL) AS built
ALL INNER JOIN (SELECT build_id, sum(cpu_us) AS cpu_us FROM btprof.invocations GROUP BY build_id) AS spent USING build_id
GROUP BY git_commit ORDER BY first_built DESC LIMIT 50
