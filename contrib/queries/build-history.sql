-- The latest builds of this project, with their CPU time for each TU.
SELECT b.id, datetime(b.start_us / 1e6, 'unixepoch') AS started, substr(b.git_commit, 1, 10) AS git_commit,
	count(*) AS tus, round(sum(u.cpu_us) / 1e6, 1) AS cpu_s, round(avg(u.cpu_us) / 1e3) AS ms_per_tu
FROM builds b JOIN units u ON u.build_id = b.id
WHERE b.root = (SELECT root FROM builds WHERE id = :build)
GROUP BY b.id ORDER BY b.id DESC LIMIT 30
