# The report's page is compiled into the daemon.
$(BUILD)/obj/daemon/report/report.o: $(wildcard $(addprefix daemon/report/*.,html css js))
