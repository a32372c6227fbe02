name: the lift delivers people to floor 1
start: {floor: $(floors)}
passengers: {traffic: down-peak, rate: 1/s, count: 2}
